#include "tests/world/world_fixture.h"

#include <thread>

#include "storage/engines/rocksdb_engine.h"
#include "world/new_storage.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {

WorldTest::WorldTest() {
  const Codec<Coins> codec = BuilderCodec<Coins>().Field("Count", &Coins::count, AtLeast(0));
  coins = *schema.entities().Register("Coins", codec);
  chest = *schema.chunks().Register("Chest", codec);
  cargo = *schema.entities().Register("Cargo", BuilderCodec<Cargo>().Field("Load", &Cargo::load));

  auto watched = std::make_unique<WatchedEngine>(OpenRocksDb(folder.path(), true, 8 << 20).value());
  engine = watched.get();
  EXPECT_EQ(Universe::Initialize(*engine, 1), absl::OkStatus());
  universe = Universe::Open(std::move(watched)).value();
  storage = NewWorldStorage(universe, schema, "game");

  options.generator = [this](ColumnPos) {
    ++generated;
    return schema.NewColumn();
  };
  options.view_radius = 0;
  options.linger = {};
  options.autosave_interval = std::chrono::hours(1);
  options.on_problem = [this](const absl::Status& each) { problems.emplace_back(each.message()); };
}

void WorldTest::Reopen(Area area) {
  if (world) {
    ASSERT_OK(world->Close());
  }
  world = World::Open(*storage, "w", options).value();
  ticket = world->Hold(area).value();
  ASSERT_OK(world->Await(world->WhenLoaded(area)));
}

void WorldTest::Tick(int times) {
  for (int i = 0; i < times; ++i) ASSERT_OK(world->Tick());
}

void WorldTest::WorkUntil(const std::function<bool()>& condition) {
  const auto work = [](World& each) {
    const auto turn = std::make_shared<detail::FutureState<Done>>();
    each.Execute([turn] { turn->Complete(Done()); });
    return each.Await(Future(turn)).status();
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    ASSERT_OK(work(*world));
    for (const auto& [held, other] : others) ASSERT_OK(work(*other));
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never came true");
    std::this_thread::yield();
  }
}

World& WorldTest::OpenOther(const std::string& name, Area area) {
  std::unique_ptr<World> other = World::Open(*storage, name, options).value();
  Ticket held = other->Hold(area).value();
  EXPECT_EQ(other->Await(other->WhenLoaded(area)).status(), absl::OkStatus());
  return *others.emplace_back(std::move(held), std::move(other)).second;
}

Entity WorldTest::Join(Uuid uuid) {
  return world->Await(world->AddPlayer(uuid, Holder(In(0), coins()))).value();
}

std::string WorldTest::StoredBlock(BlockPos position) {
  return ReadCell(Stored(ColumnOf(position)).value(), position).value().block;
}

std::vector<int> WorldTest::StoredCoins(int x, const std::string& in) {
  std::vector<int> counts;
  const Holder<ChunkStore> column = storage->LoadColumn(in, {x, 0}).Get().value();
  for (const auto& entity : column.Get<EntityChunk>()->entities) {
    if (const Coins* held = entity.Get(coins)) counts.push_back(held->count);
  }
  return counts;
}

}  // namespace worldkeep
