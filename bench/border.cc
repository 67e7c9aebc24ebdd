// Two Worlds on one service, with a border between them: how soon each has what the other does.
#include "bench/players.h"
#include "util/errors.h"
#include "worldkeep/chunks/world.h"
#include "worldkeep/client/connect.h"

namespace worldkeep::bench {
namespace {

// A player's view on the border, which runs west of this column.
constexpr ColumnPos kCrossing{32, 20};
constexpr Area kBorderland = Area::Around(kCrossing, 8);

struct Side {
  static absl::StatusOr<Side> Open(const std::string& address, bool west) {
    WK_ASSIGN_OR_RETURN(auto storage, Connect(address, Schema::Default()));
    const auto ours = [west](ColumnPos at) { return (at.x < kCrossing.x) == west; };
    WK_ASSIGN_OR_RETURN(auto world, World::Open(*storage, kWorld, {.may_claim = ours}));
    WK_ASSIGN_OR_RETURN(Ticket ticket, world->Hold(kBorderland));
    WK_RETURN_IF_ERROR(world->Await(world->WhenLoaded(kBorderland)).status());
    world->schedule().Add("Turn",
                          world->entities().Select(Mutable(Schema::Default().types().transform)),
                          [](const Step& step, Transform& each) { each.rotation.yaw += step.dt; });
    return Side{std::move(storage), std::move(world), std::move(ticket)};
  }

  std::unique_ptr<WorldStorage> storage;
  std::unique_ptr<World> world;
  Ticket ticket;
};

}  // namespace

absl::StatusOr<Document> AcrossABorder(const std::string& address) {
  WK_ASSIGN_OR_RETURN(const Side west_side, Side::Open(address, true));
  WK_ASSIGN_OR_RETURN(const Side east_side, Side::Open(address, false));
  World& west = *west_side.world;
  World& east = *east_side.world;
  const auto& types = Schema::Default().types();
  Samples samples;
  const auto measure = [&](const char* name, const std::function<bool()>& arrived) {
    const auto start = Clock::now();
    for (auto next = start; !arrived(); next += std::chrono::microseconds(33'333)) {
      if (next - start > std::chrono::seconds(30))
        return FailedPrecondition("{}: it never came", name);
      std::this_thread::sleep_until(next);
      WK_RETURN_IF_ERROR(west.Tick());
      WK_RETURN_IF_ERROR(east.Tick());
    }
    samples.Add(name, Since(start, Clock::now()));
    return absl::OkStatus();
  };
  // Enough of them to span autosaves.
  for (int round = 0; round < 50; ++round) {
    const BlockPos at{kCrossing.x * kSectionSize - 1, 100 + round, kCrossing.z * kSectionSize};
    const Vector3 place{at.x + 0.5, 1.0 * at.y, at.z + 0.5};
    const Uuid uuid = Uuid::Random();
    WK_RETURN_IF_ERROR(west.SetBlock(at, "Rock_Gold"));
    WK_RETURN_IF_ERROR(measure("block_seen_milliseconds", [&] {
      return east.chunks().GetBlock(at).value_or("") == "Rock_Gold";
    }));
    const auto mob = west.entities().Spawn(types.transform({place, {}}), types.uuid({uuid}));
    WK_RETURN_IF_ERROR(measure("entity_seen_milliseconds",
                               [&] { return static_cast<bool>(east.remote().FindByUuid(uuid)); }));
    west.entities().Edit(mob, types.transform)->position.x += 1;
    WK_RETURN_IF_ERROR(measure("hand_over_milliseconds", [&] {
      return static_cast<bool>(east.entities().FindByUuid(uuid));
    }));
  }
  Document figures{{"entities_in_view", static_cast<int32_t>(east.remote().size())}};
  for (const auto& [name, times] : samples.by_name) figures.Append(name, Summary(times));
  return figures;
}

}  // namespace worldkeep::bench
