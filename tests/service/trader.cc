// A game server for conservation_test.py. For ever, it takes up columns and players at random, and
// moves coins between chests, players and wandering mules.
#include <random>
#include <thread>

#include "worldkeep/chunks/world.h"
#include "worldkeep/client/connect.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;

struct Coins {
  int count = 0;
};

absl::Status Trade(const std::string& address, int seed) {
  Schema schema;
  const Codec<Coins> codec = BuilderCodec<Coins>().Field("Count", &Coins::count, AtLeast(0));
  WK_ASSIGN_OR_RETURN(const auto purse, schema.entities().Register("Coins", codec));
  WK_ASSIGN_OR_RETURN(const auto chest, schema.chunks().Register("Coins", codec));
  WK_ASSIGN_OR_RETURN(const auto storage,
                      Connect(address, schema, {.author = std::to_string(seed)}));
  WK_ASSIGN_OR_RETURN(const auto world,
                      World::Open(*storage, "market",
                                  {.lease_time = std::chrono::milliseconds(400),
                                   .linger = {},
                                   .autosave_interval = std::chrono::milliseconds(150),
                                   .on_problem = [](const absl::Status&) {}}));
  std::mt19937 random(seed);
  const auto below = [&](size_t count) { return static_cast<int>(random() % count); };
  EntityStore& entities = world->entities();
  Ticket ticket;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(3))) {
    if (below(20) == 0) {
      WK_ASSIGN_OR_RETURN(ticket, world->Hold(Area::Around({below(6), 0}, 1)));
    }
    if (below(20) == 0) world->AddPlayer({0, 1U + below(3)});
    std::vector<Entity> purses;
    entities.Select(purse).ForEach([&](Entity ref, const Coins&) { purses.push_back(ref); });
    const auto box = world->chunks().BlockEntityAt({below(6) * kSectionSize, 0, 0});
    if (box && !purses.empty()) {
      const Entity trader = purses[below(purses.size())];
      int& ours = entities.Edit(trader, purse)->count;
      int& theirs = world->chunks().Edit(box, chest)->count;
      const int both = ours + theirs;
      theirs = both - (ours = below(both + 1));
      WK_RETURN_IF_ERROR(world->DeclareTransfer(trader, box));
      Transform* mule = entities.Edit(trader, schema.types().transform);
      if (mule != nullptr && below(4) == 0) mule->position.x = below(6) * kSectionSize;
    }
    WK_RETURN_IF_ERROR(world->Tick());
  }
}

}  // namespace
}  // namespace worldkeep

int main(int argc, char** argv) {
  if (argc == 3) worldkeep::PrintProblem(worldkeep::Trade(argv[1], std::atoi(argv[2])));
  return 1;
}
