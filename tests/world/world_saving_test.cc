#include <future>
#include <numeric>

#include "storage/format/keys.h"
#include "tests/support/random.h"
#include "tests/world/world_fixture.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;

class WorldSaving : public WorldTest {
 protected:
  // Has storage refuse every write of column x,0 for good, while `refusing` is set.
  void Refuse(int x) {
    refusing = true;
    engine->before_read = [this, head = HeadKey(ObjectKey(Address::Column("w", {x, 0}),
                                                          OwnerId{1}))](std::string_view key) {
      return refusing && key == head ? absl::FailedPreconditionError("not this one")
                                     : absl::OkStatus();
    };
  }

  ~WorldSaving() override { world.reset(); }

  std::atomic<bool> refusing = false;
};

TEST_F(WorldSaving, EveryWayOfChangingSurvivesAnUnloadAndReadingWritesNothing) {
  constexpr BlockPos kAt{1, 2, 3};
  const auto entity = [&] { return world->entities().InColumn({0, 0}).at(0); };
  const auto chunks = [&]() -> ChunkStore& { return world->chunks(); };
  const auto box = [&] { return chunks().BlockEntityAt(kAt); };
  const std::vector<std::function<void()>> changes = {
      [&] { ASSERT_OK(world->SetBlock(kAt, "Rock")); },
      [&] {
        ASSERT_OK(chunks().SetFluid(kAt, {"Water", 3}));
      },
      [&] { ASSERT_OK(chunks().SetTicking(kAt, true)); },
      [&] { chunks().ForEachTicking([](BlockPos) { return BlockTickStrategy::kSleep; }); },
      [&] { ASSERT_OK(chunks().AddBlockEntity(kAt, Holder(chest({1})))); },
      [&] { chunks().Edit(box(), chest)->count = 2; },
      [&] { chunks().Select(Mutable(chest)).ForEach([](Coins& each) { ++each.count; }); },
      [&] { chunks().Remove(box(), chest); },
      [&] { ASSERT_OK(chunks().RemoveEntity(box(), RemoveReason::kRemove)); },
      [&] { chunks().Put(chunks().ColumnAt({}), chest, {5}); },
      [&] {
        chunks().Put(chunks().SectionAt({{}, 4}), chest, {6});
      },
      [&] { chunks().Edit(chunks().SectionAt({}), types.block)->rotation.Set(0, 1); },
      [&] { world->entities().Spawn(In(0)); },
      [&] { world->entities().Put(entity(), coins, {1}); },
      [&] { world->entities().commands().Put(entity(), coins, {2}); },
      [&] { world->entities().Edit(entity(), coins)->count = 3; },
      [&] {
        world->entities().Select(Mutable(coins)).ForEachSpan([](std::span<Coins> all) {
          ++all[0].count;
        });
      },
      [&] { world->entities().Remove(entity(), coins); },
      [&] { ASSERT_OK(world->entities().RemoveEntity(entity(), RemoveReason::kRemove)); }};
  Reopen({});
  for (size_t i = 0; i < changes.size(); ++i) {
    SCOPED_TRACE(i);
    ASSERT_OK(Save());
    const Document before = world->CopyColumn({})->Encode();
    changes[i]();
    Tick();
    const Document after = world->CopyColumn({})->Encode();
    ASSERT_NE(after, before);
    ticket = {};
    Tick();
    ASSERT_EQ(world->stats().columns, 0);
    Reopen({});
    ASSERT_EQ(Stored({})->Encode(), after);
    ASSERT_EQ(world->CopyColumn({})->Encode(), after);
    chunks().Select(types.block).ForEach([](const BlockSection&) {});
    Tick();
    ASSERT_EQ(world->stats().unsaved, 0);
  }
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(WorldSaving, WhatIsTransientUnregisteredOrUnsavedIsNotSavedAndWhatCannotBeIsReported) {
  Reopen();
  world->entities().Spawn(In(0), coins({1}), ComponentType<EntityStore, int>::Unregistered()(5));
  world->entities().Spawn(In(0), coins({2}), types.unsaved());
  world->entities().Spawn(coins({3}));
  ASSERT_OK(Save());
  EXPECT_THAT(StoredCoins(0), ElementsAre(1));
  EXPECT_THAT(Stored({})->Get<EntityChunk>()->entities[0].Names(),
              testing::UnorderedElementsAre("Transform", "Coins", "UUID"));
  EXPECT_THAT(problems, ElementsAre(HasSubstr("cannot be saved, as they stand in no column")));
}

TEST_F(WorldSaving, AtomicEveryCommitHoldsEachWalkerAndEachCoinOnce) {
  options.autosave_interval = 100ms;
  Reopen({{0, 0}, {7, 0}});
  Random random;
  Entity player = Join({1, 1});
  for (int i = 0; i < 16; ++i) world->entities().Spawn(In(i / 2), coins({100}));
  ASSERT_OK(Save());
  std::atomic<int> commits = 0;
  const auto check = [&](const Batch&) {
    int total = storage->LoadPlayer({1, 1}).Get()->Get(coins)->count;
    size_t walkers = 0;
    for (int x = 0; x < 8; ++x) {
      const std::vector<int> counts = StoredCoins(x);
      walkers += counts.size();
      total += std::reduce(counts.begin(), counts.end());
    }
    EXPECT_EQ(std::pair(walkers, total), std::pair(size_t{16}, 1600));
    ++commits;
    return absl::OkStatus();
  };
  engine->before_write = check;
  // Refusing some commits makes the world split its save batches.
  engine->before_read = [&, asked = 0](std::string_view key) mutable {
    return key.starts_with(kRequestSpace) && ++asked % 7 == 0
               ? absl::InvalidArgumentError("too large")
               : absl::OkStatus();
  };
  EntityStore& entities = world->entities();
  while (commits < 100) {
    for (const Entity ref : entities.InColumn({random.Between(0, 7), 0}, !types.player_revision)) {
      if (random.OneIn(2)) entities.Put(ref, types.transform, In(random.Between(0, 7)).value);
      if (!random.OneIn(3) || entities.Get(ref, coins)->count == 0) continue;
      --entities.Edit(ref, coins)->count;
      ++entities.Edit(player, coins)->count;
      ASSERT_OK(world->DeclareTransfer(ref, player));
    }
    if (random.OneIn(5))
      ticket = *world->Hold({{random.Between(0, 3), 0}, {random.Between(4, 7), 0}});
    if (random.OneIn(20)) {
      ASSERT_OK(entities.RemoveEntity(player, RemoveReason::kUnload));
      player = Join({1, 1});
    }
    Tick();
    if (random.OneIn(4)) Save().IgnoreError();
  }
  while (!Save().ok()) continue;
  check({}).IgnoreError();
  world.reset();
  engine->before_read = [](auto) { return absl::OkStatus(); };
}

TEST_F(WorldSaving, AnEntityThatWalksIntoAnUnloadedColumnEndsUpInIt) {
  Reopen({});
  const Entity walker = world->entities().Spawn(In(0), coins({1}));
  ASSERT_OK(Save());
  world->entities().Put(walker, types.transform, In(9).value);
  ASSERT_OK(world->Close());
  EXPECT_THAT(StoredCoins(0), IsEmpty());
  EXPECT_THAT(StoredCoins(9), ElementsAre(1));
}

TEST_F(WorldSaving, AnAutosaveIsOneCommitAndComesWithinItsInterval) {
  options.autosave_interval = 1s;
  Reopen();
  ASSERT_OK(Save());
  const uint64_t before = revision();
  world->schedule().Add("Hot", [&](const Step& step) {
    for (const int x : {0, 32}) ASSERT_OK(world->SetBlock({x, 0, 0}, std::to_string(step.tick)));
  });
  ASSERT_OK(world->SetBlock({64, 0, 0}, "Once"));
  Tick(30);
  WorkUntil([&] { return world->stats().unsaved == 0; });
  EXPECT_EQ(revision(), before + 1);
  EXPECT_EQ(StoredBlock({64, 0, 0}), "Once");
  EXPECT_EQ(StoredBlock({32, 0, 0}), "29");
}

TEST_F(WorldSaving, ABatchBeyondTheLimitOfACommitIsSplit) {
  Reopen();
  ASSERT_OK(Save());
  const uint64_t before = revision();
  const Cargo heavy{Bytes(Random().Noise(9 << 20))};
  for (int x = 0; x < 4; ++x) world->entities().Spawn(In(x), coins({x}), cargo(heavy));
  ASSERT_OK(Save());
  EXPECT_EQ(revision(), before + 2);
  for (int x = 0; x < 4; ++x) EXPECT_THAT(StoredCoins(x), ElementsAre(x));
}

TEST_F(WorldSaving, ATransientFaultIsReportedOnceAndRetried) {
  Reopen();
  engine->before_write = [faults = 3](const Batch&) mutable {
    return faults-- > 0 ? absl::ResourceExhaustedError("disk full") : absl::OkStatus();
  };
  ASSERT_OK(world->SetBlock({}, "Rock"));
  ASSERT_OK(Save());
  EXPECT_EQ(StoredBlock({}), "Rock");
  EXPECT_THAT(problems, ElementsAre(HasSubstr("being tried again")));
}

TEST_F(WorldSaving, ARefusedGroupGoesToTheGameWholeAndBlocksNoOther) {
  std::vector<Address> refused;
  options.on_refusal = [&](const Refusal& refusal) {
    for (const auto& object : refusal.objects) refused.push_back(object.address);
    return RefusalAction::kKeep;
  };
  Reopen();
  const Entity mule = world->entities().Spawn(In(0), coins({1}));
  ASSERT_OK(Save());
  world->entities().Put(mule, types.transform, In(1).value);
  Refuse(1);
  ASSERT_OK(world->SetBlock({64, 0, 0}, "Rock"));
  EXPECT_FAILS(Save(), Code::kFailedPrecondition, "column 1,0");
  EXPECT_THAT(refused, ElementsAre(Address::Column("w", {0, 0}), Address::Column("w", {1, 0})));
  EXPECT_EQ(StoredBlock({64, 0, 0}), "Rock");
  EXPECT_THAT(StoredCoins(0), ElementsAre(1));

  refusing = false;
  ASSERT_OK(Save());
  EXPECT_THAT(StoredCoins(0), IsEmpty());
  EXPECT_THAT(StoredCoins(1), ElementsAre(1));
}

TEST_F(WorldSaving, APlayerWhoLeavesDoesNotWaitForAColumnThatIsRefused) {
  Reopen();
  const Entity player = Join({1, 1});
  const auto box = world->chunks().AddBlockEntity({32, 0, 0}, Holder(chest({7}))).value();
  ASSERT_OK(Save());
  Refuse(1);
  world->entities().Edit(player, coins)->count =
      std::exchange(world->chunks().Edit(box, chest)->count, 0);
  ASSERT_OK(world->DeclareTransfer(box, player));
  ASSERT_OK(world->entities().RemoveEntity(player, RemoveReason::kUnload));
  World& next = OpenOther("lobby", {});
  ASSERT_OK_AND_ASSIGN(const Entity there, WorkFor(next.AddPlayer({1, 1})));
  EXPECT_EQ(next.entities().Get(there, coins)->count, 0);
  EXPECT_EQ(world->chunks().Get(box, chest)->count, 7);
  refusing = false;
}

TEST_F(WorldSaving, ADiscardedColumnGoesBackToWhatIsStored) {
  options.on_refusal = [&](const Refusal&) {
    refusing = false;
    return RefusalAction::kDiscard;
  };
  Reopen({});
  ASSERT_OK(world->SetBlock({}, "Saved"));
  ASSERT_OK(Save());
  ASSERT_OK(world->SetBlock({}, "Lost"));
  world->entities().Spawn(In(0));
  Refuse(0);
  EXPECT_FALSE(Save().ok());
  ASSERT_OK(world->Await(world->WhenLoaded({})));
  EXPECT_EQ(*world->chunks().GetBlock({}), "Saved");
  EXPECT_EQ(world->entities().size(), 0);
}

TEST_F(WorldSaving, OneFailureAtCloseIsReturnedAndTheOthersPersist) {
  Reopen();
  for (int x = 0; x < 4; ++x) ASSERT_OK(world->SetBlock({x * 32, 0, 0}, "Rock"));
  Refuse(1);
  EXPECT_FAILS(world->Close(), Code::kFailedPrecondition, "column 1,0");
  for (const int x : {0, 2, 3}) EXPECT_EQ(StoredBlock({x * 32, 0, 0}), "Rock");
}

TEST_F(WorldSaving, CloseGivesUpOnAStorageThatNeverAnswersAndHandsOverWhatItHas) {
  std::string rescued;
  options.close_timeout = {};
  options.on_refusal = [&](const Refusal& refusal) {
    rescued = ReadCell(std::get<Holder<ChunkStore>>(refusal.objects.at(0).holder), {})->block;
    return RefusalAction::kKeep;
  };
  Reopen({});
  engine->before_write = [](const Batch&) { return absl::UnavailableError("gone"); };
  ASSERT_OK(world->SetBlock({}, "Gold"));
  EXPECT_FAILS(world->Close(), Code::kUnavailable, "column 0,0 and 0 more were not saved");
  EXPECT_EQ(rescued, "Gold");
}

TEST_F(WorldSaving, AChangeWhileItsColumnIsBeingWrittenIsNotTakenForSaved) {
  Reopen({});
  std::promise<void> go_on;
  std::atomic<bool> writing = false;
  engine->before_write = [&, gate = go_on.get_future().share()](const Batch&) {
    writing = true;
    gate.wait();
    return absl::OkStatus();
  };
  Future<Done> first = world->Save();
  WorkUntil([&] { return writing.load(); });
  ASSERT_OK(world->SetBlock({}, "Later"));
  ticket = {};
  Tick();
  ticket = world->Hold({}).value();
  ASSERT_OK(world->Await(world->WhenLoaded({})));
  EXPECT_EQ(*world->chunks().GetBlock({}), "Later");
  go_on.set_value();
  ASSERT_OK(world->Close());
  EXPECT_EQ(StoredBlock({}), "Later");
}

}  // namespace
}  // namespace worldkeep
