#include "worldkeep/tests/chunks/world_fixture.h"

#include "worldkeep/chunks/cell.h"
#include "worldkeep/storage/engines/rocksdb_engine.h"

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
  storage = std::make_unique<WorldStorage>(universe, schema, "game");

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
  while (!condition()) {
    const auto turn = std::make_shared<detail::FutureState<Done>>();
    world->Execute([turn] { turn->Complete(Done()); });
    ASSERT_OK(world->Await(Future(turn)));
  }
}

Entity WorldTest::Join(Uuid uuid) {
  return world->Await(world->AddPlayer(uuid, Holder(In(0), coins()))).value();
}

std::string WorldTest::StoredBlock(BlockPos position) {
  return ReadCell(Stored(ColumnOf(position)).value(), position).value().block;
}

std::vector<int> WorldTest::StoredCoins(int x) {
  std::vector<int> counts;
  const Holder<ChunkStore> column = Stored({x, 0}).value();
  for (const auto& entity : column.Get<EntityChunk>()->entities) {
    if (const Coins* held = entity.Get(coins)) counts.push_back(held->count);
  }
  return counts;
}

}  // namespace worldkeep
