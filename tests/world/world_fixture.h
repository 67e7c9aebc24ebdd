// A World called "w" on real RocksDB, ticked by the test.
#pragma once

#include <atomic>

#include "storage/universe.h"
#include "tests/support/checks.h"
#include "tests/support/watched_engine.h"
#include "util/files.h"
#include "worldkeep/chunks/world.h"

namespace worldkeep {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Entity = Ref<EntityStore>;

struct Coins {
  int count = 0;
};

struct Cargo {
  Bytes load;
};

class WorldTest : public testing::Test {
 protected:
  WorldTest();

  // Closes the world if it is open, opens it with `options`, and loads the area.
  void Reopen(Area area = {{0, 0}, {3, 0}});
  void Tick(int times = 1);
  // Works, with game time standing still, until the condition holds.
  void WorkUntil(const std::function<bool()>& condition);
  // Another server, with `options` as they are now. From now on WorkUntil works for it too.
  World& OpenOther(const std::string& name, Area area);
  absl::Status Save() { return world->Await(world->Save()).status(); }

  // In the middle of column x,0.
  Component<EntityStore, Transform> In(int x) const {
    return types.transform({{x * 32 + 16.0, 5, 16}, {}});
  }
  Entity Join(Uuid uuid);
  // Until the future is ready.
  template <class T>
  absl::StatusOr<T> WorkFor(Future<T> future) {
    WorkUntil([&] { return future.ready(); });
    return future.Get();
  }

  absl::StatusOr<Holder<ChunkStore>> Stored(ColumnPos position) {
    return storage->LoadColumn("w", position).Get();
  }
  std::string StoredBlock(BlockPos position);
  // Of the stored entities of column x,0.
  std::vector<int> StoredCoins(int x, const std::string& in = "w");

  uint64_t revision() { return universe->Describe()->revision.number; }

  Schema schema;
  const Schema::BuiltIns& types = schema.types();
  ComponentType<EntityStore, Coins> coins;
  ComponentType<ChunkStore, Coins> chest;
  ComponentType<EntityStore, Cargo> cargo;

  TemporaryFolder folder = TemporaryFolder::Create().value();
  WatchedEngine* engine = nullptr;
  std::shared_ptr<Universe> universe;
  std::unique_ptr<WorldStorage> storage;

  std::atomic<int> generated = 0;
  std::vector<std::string> problems;
  // Generates air, never saves by the clock, and keeps one column around a player.
  WorldOptions options;
  Ticket ticket;
  std::unique_ptr<World> world;
  std::vector<std::pair<Ticket, std::unique_ptr<World>>> others;
};

}  // namespace worldkeep
