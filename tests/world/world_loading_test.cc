#include <future>
#include <thread>

#include "storage/format/keys.h"
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using testing::Contains;
using WorldLoading = WorldTest;

TEST_F(WorldLoading, TheGeneratorRunsOffTheWorldsThreadAndOnlyForAnAbsentColumn) {
  options.generator = [&, ours = std::this_thread::get_id()](ColumnPos) {
    EXPECT_NE(std::this_thread::get_id(), ours);
    ++generated;
    return schema.NewColumn();
  };
  Reopen({{0, 0}, {1, 0}});
  ASSERT_OK(world->Close());
  const std::string damaged = ObjectKey(Address::Column("w", {0, 0}), OwnerId{1});
  std::atomic<int> outages = 3;
  engine->before_read = [&](std::string_view key) {
    if (key == HeadKey(damaged)) return absl::DataLossError("bad block");
    return --outages >= 0 ? absl::UnavailableError("no answer") : absl::OkStatus();
  };
  world = World::Open(*storage, "w", options).value();
  ticket = world->Hold({{0, 0}, {2, 0}}).value();
  EXPECT_FAILS(world->Await(world->WhenLoaded({{0, 0}, {2, 0}})), Code::kDataLoss, "column 0,0");
  EXPECT_EQ(generated, 3);
  EXPECT_EQ(world->stats().columns, 2);
  EXPECT_THAT(problems, Contains(HasSubstr("being tried again")));
  EXPECT_THAT(problems, Contains(HasSubstr("bad block")));
  ASSERT_OK(world->Close());
}

TEST_F(WorldLoading, WithoutAGeneratorNothingIsMadeUp) {
  const auto generator = std::exchange(options.generator, nullptr);
  EXPECT_FAILS(World::Open(*storage, "w", options), Code::kFailedPrecondition, "no world \"w\"");
  ASSERT_OK(storage->CreateWorld("w").Get());
  Reopen();
  EXPECT_EQ(world->stats().columns, 0);
  options.generator = [](ColumnPos) { return absl::NotFoundError("no biome"); };
  ASSERT_OK(world->Close());
  world = World::Open(*storage, "w", options).value();
  ticket = world->Hold({}).value();
  EXPECT_FAILS(world->Await(world->WhenLoaded({})), Code::kFailedPrecondition,
               "generating: no biome");
}

TEST_F(WorldLoading, TicksGoOnWhileTheDiskDoesNotAnswer) {
  Reopen({});
  std::promise<void> answer;
  const auto wait = [disk = answer.get_future().share()](const auto&) {
    disk.wait();
    return absl::OkStatus();
  };
  engine->before_read = wait;
  engine->before_write = wait;
  const Ticket far = world->Hold(Area::Around({50, 50}, 1)).value();
  Future<Done> loaded = world->WhenLoaded(Area::Around({50, 50}, 1));
  Future<Done> saved = world->Save();
  Tick(100);
  EXPECT_FALSE(loaded.ready() || saved.ready());
  answer.set_value();
  ASSERT_OK(world->Await(std::move(loaded)));
  ASSERT_OK(world->Await(std::move(saved)));
}

TEST_F(WorldLoading, AFlightKeepsMemoryWithinTheBudgetAndLosesNothing) {
  options.memory_budget = 1 << 20;
  options.linger = 1h;
  Reopen({});
  for (int x = 0; x < 200; ++x) {
    ticket = world->Hold({{x, 0}, {x, 1}}).value();
    ASSERT_OK(world->Await(world->WhenLoaded({{x, 0}, {x, 1}})));
    ASSERT_OK(world->SetBlock({x * 32, 0, 0}, "Trail"));
    ASSERT_LT(world->stats().bytes, options.memory_budget * 2);  // edited columns grow
  }
  EXPECT_LT(world->stats().columns, 100);
  ASSERT_OK(world->Close());
  for (int x = 0; x < 200; ++x) ASSERT_EQ(StoredBlock({x * 32, 0, 0}), "Trail");
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(WorldLoading, HoldingMoreThanTheBudgetFailsAndNamesIt) {
  options.memory_budget = 1 << 20;
  Reopen({});
  ticket = world->Hold(Area::Around({}, 20)).value();
  EXPECT_FAILS(world->Await(world->WhenLoaded(Area::Around({}, 20))), Code::kResourceExhausted,
               "memory budget of 1 MiB");
  EXPECT_TRUE(world->chunks().ColumnAt({1, 1}));
  EXPECT_FAILS(world->Hold(Area::Around({}, 65)), Code::kInvalidArgument, "129 columns");
  EXPECT_FAILS(world->Await(world->WhenLoaded({{99, 0}, {99, 0}})), Code::kFailedPrecondition,
               "is not held");
}

TEST_F(WorldLoading, ColumnsFollowAPlayerAndLingerBehindIt) {
  options.linger = 1s;
  Reopen({{-9, 0}, {-9, 0}});
  const Entity player = Join({1, 1});
  ASSERT_OK(world->Await(world->WhenLoaded({})));
  world->entities().Put(player, types.transform, In(7).value);
  Tick(29);
  ASSERT_OK(world->Await(world->WhenLoaded({{7, 0}, {7, 0}})));
  EXPECT_TRUE(world->chunks().ColumnAt({0, 0}));
  Tick(2);
  EXPECT_FALSE(world->chunks().ColumnAt({0, 0}));
  EXPECT_FAILS(world->Await(world->AddPlayer({1, 1})), Code::kAlreadyExists,
               "already in this world");
}

TEST_F(WorldLoading, APlayerIsHandedOverToAnotherWorldThatAsksOnceItIsSaved) {
  Reopen();
  const Entity player = Join({1, 1});
  const auto nether = World::Open(*storage, "nether", options).value();
  world->entities().Edit(player, coins)->count = 8;
  Future<Entity> arrival = nether->AddPlayer({1, 1});
  ASSERT_OK(nether->Await(nether->Save()));
  EXPECT_FALSE(arrival.ready());
  WorkUntil([&] { return !world->entities().Contains(player); });
  ASSERT_OK(Save());
  ASSERT_OK_AND_ASSIGN(const Entity there, nether->Await(std::move(arrival)));
  EXPECT_EQ(nether->entities().Get(there, coins)->count, 8);
  EXPECT_THAT(StoredCoins(0), IsEmpty());
}

TEST_F(WorldLoading, ReopeningWaitsForTheWorldThatIsClosing) {
  Reopen({});
  ASSERT_OK(world->SetBlock({}, "Last"));
  const auto next = World::Open(*storage, "w", options).value();
  const Ticket held = next->Hold({}).value();
  Future<Done> loaded = next->WhenLoaded({});
  ASSERT_OK(next->Await(next->Save()));
  EXPECT_FALSE(loaded.ready());
  ASSERT_OK(world->Close());
  ASSERT_OK(next->Await(std::move(loaded)));
  EXPECT_EQ(*next->chunks().GetBlock({}), "Last");
}

TEST_F(WorldLoading, ItsOwnThreadTicksAndRunsTasks) {
  options.ticks_per_second = 1000;
  Reopen({});
  std::promise<std::thread::id> ticked;
  world->schedule().Add("Count", [&](const Step& step) {
    if (step.tick == 5) ticked.set_value(std::this_thread::get_id());
  });
  ASSERT_OK(world->Start());
  EXPECT_FAILS(world->Tick(), Code::kFailedPrecondition, "has its own thread");
  const std::thread::id thread = ticked.get_future().get();
  EXPECT_NE(thread, std::this_thread::get_id());
  world->Execute([&] {
    EXPECT_EQ(std::this_thread::get_id(), thread);
    EXPECT_EQ(world->SetBlock({}, "Rock"), absl::OkStatus());
    EXPECT_FAILS(world->Await(world->Save()), Code::kFailedPrecondition, "cannot wait");
  });
  ASSERT_OK(Save());
  EXPECT_EQ(StoredBlock({}), "Rock");
  ASSERT_OK(world->Close());
  EXPECT_FAILS(world->Save().Get(), Code::kFailedPrecondition, "closed");
}

TEST_F(WorldLoading, OddEntitiesAreReportedAndSavedWithTheirNeighbours) {
  options.generator = [&](ColumnPos) {
    Holder<ChunkStore> column = schema.NewColumn();
    column.Get<EntityChunk>()->entities = {Holder(In(0), coins({1})), Holder<EntityStore>(),
                                           Holder(In(0), coins({2}), types.uuid({{1, 1}}))};
    return column;
  };
  Reopen({});
  world->entities().Select(Mutable(coins)).ForEach([](Coins& each) { each.count *= 10; });
  ticket = {};
  WorkUntil([&] { return world->stats().columns == 0; });
  ASSERT_OK(Save());
  EXPECT_THAT(problems, ElementsAre("entity at 16.0 5.0 16.0 has no UUID", "entity has no UUID"));
  EXPECT_THAT(StoredCoins(0), ElementsAre(10, 20));
  EXPECT_EQ(Stored({})->Get<EntityChunk>()->entities.size(), 3);
}

}  // namespace
}  // namespace worldkeep
