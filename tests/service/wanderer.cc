// A game server for borders_test.py, one of three that each have two columns of a strip. Mobs and
// players wander along it. They drop items and pick them up, and throw them over the borders.
#include <random>
#include <thread>

#include "worldkeep/chunks/world.h"
#include "worldkeep/client/connect.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using Entity = Ref<EntityStore>;

constexpr int kColumns = 6;
constexpr int kPlayers = 3;

struct Bag {
  std::vector<int> items;
};
struct Item {
  int number = 0;
};

class Wanderer {
 public:
  Wanderer(int share, int seed) : share_(share), random_(seed) {}

  absl::Status Run(const std::string& address, const std::string& name) {
    WK_ASSIGN_OR_RETURN(storage_, Connect(address, schema_, {.author = name}));
    WK_ASSIGN_OR_RETURN(
        world_, World::Open(*storage_, "strip",
                            {.may_claim = [this](ColumnPos at) { return at.x / 2 == share_; },
                             .lease_time = 400ms,
                             .view_radius = 0,
                             .autosave_interval = 300ms,
                             .on_problem = [](const absl::Status&) {},
                             .share_interval = 20ms}));
    WK_ASSIGN_OR_RETURN(const Ticket ticket, world_->Hold({{0, 0}, {kColumns - 1, 0}}));
    world_->OnMessage(thrown_, [this](ColumnPos at, const Item& item) {
      world_->entities().Spawn(transform_({{at.x * 32 + 16.0, 0, 16}, {}}), item_(item));
    });
    world_->schedule().Add("Wander", world_->entities().Select(Mutable(transform_), bag_),
                           [this](const Step&, Transform& place, const Bag&) {
                             place.position.x = std::clamp(place.position.x + Below(9) - 4, 0.0,
                                                           kColumns * 32 - 1.0);
                           });
    for (;; std::this_thread::sleep_for(5ms)) {
      WK_RETURN_IF_ERROR(world_->Tick());
      WK_RETURN_IF_ERROR(HandleAnItem());
      WK_RETURN_IF_ERROR(FollowAPlayer());
    }
  }

 private:
  int Below(size_t count) { return static_cast<int>(random_() % count); }
  bool IsOurs(const Transform& place) const {
    return place.position.x >= share_ * 64 && place.position.x < share_ * 64 + 64;
  }

  absl::Status HandleAnItem() {
    EntityStore& entities = world_->entities();
    const std::vector<Entity> carriers = entities.InColumn({share_ * 2 + Below(2), 0}, bag_);
    if (carriers.empty()) return absl::OkStatus();
    const Entity carrier = carriers[Below(carriers.size())];
    const Transform place = *entities.Get(carrier, transform_);
    if (const std::vector<Entity> near = entities.InRange(place.position, 8, item_);
        !near.empty()) {
      entities.Edit(carrier, bag_)->items.push_back(entities.Get(near[0], item_)->number);
      WK_RETURN_IF_ERROR(world_->DeclareTransfer(near[0], carrier));
      return entities.RemoveEntity(near[0], RemoveReason::kRemove).status();
    }
    if (entities.Get(carrier, bag_)->items.empty() || Below(4) > 0) return absl::OkStatus();
    const Item item{entities.Get(carrier, bag_)->items.back()};
    entities.Edit(carrier, bag_)->items.pop_back();
    if (Below(3) == 0) {
      world_->Send({Below(kColumns), 0}, thrown_(item), carrier);
      return absl::OkStatus();
    }
    return world_->DeclareTransfer(
        carrier,
        entities.Spawn(transform_({{1.0 * Below(size_t{kColumns} * 32), 0, 16}, {}}), item_(item)));
  }

  // A player belongs to the server in whose land it stands.
  absl::Status FollowAPlayer() {
    const Uuid uuid{0, 1U + Below(kPlayers)};
    if (const Entity here = world_->entities().FindByUuid(uuid)) {
      if (IsOurs(*world_->entities().Get(here, transform_))) return absl::OkStatus();
      return world_->entities().RemoveEntity(here, RemoveReason::kUnload).status();
    }
    if (Below(10) > 0) return absl::OkStatus();
    storage_->LoadPlayer(uuid).Then(
        *world_, [this, uuid](const absl::StatusOr<Holder<EntityStore>>& stored) {
          if (stored.ok() && IsOurs(*stored->Get(transform_))) world_->AddPlayer(uuid);
        });
    return absl::OkStatus();
  }

  int share_;
  std::mt19937 random_;
  Schema schema_;
  ComponentType<EntityStore, Transform> transform_ = schema_.types().transform;
  ComponentType<EntityStore, Bag> bag_ =
      *schema_.entities().Register("Bag", BuilderCodec<Bag>().Field("Items", &Bag::items));
  Codec<Item> item_codec_ = BuilderCodec<Item>().Field("Number", &Item::number);
  ComponentType<EntityStore, Item> item_ = *schema_.entities().Register("Item", item_codec_);
  MessageType<Item> thrown_ = *schema_.messages().Register("Thrown", item_codec_);
  std::unique_ptr<WorldStorage> storage_;
  std::unique_ptr<World> world_;
};

}  // namespace
}  // namespace worldkeep

// Takes the service's address, which third of the strip is its own, and a seed that is also its
// name.
int main(int argc, char** argv) {
  if (argc != 4) return 2;
  worldkeep::PrintProblem(
      worldkeep::Wanderer(std::atoi(argv[2]), std::atoi(argv[3])).Run(argv[1], argv[3]));
  return 1;
}
