// Saving a World whose changes are more than one commit can hold.
#include "storage/format/keys.h"
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

class WorldAtScale : public WorldTest {
 protected:
  // Columns without sections, each with one mob. A commit holds 10,000 records.
  static constexpr int kSide = 105;
  static constexpr Area kLand{{0, 0}, {kSide - 1, kSide - 1}};

  WorldAtScale() {
    options.generator = [this](ColumnPos at) {
      Holder<ChunkStore> column;
      column.Ensure(types.entity_chunk)
          ->entities.emplace_back(types.transform({{at.x * 32 + 16.0, 5, at.z * 32 + 16.0}, {}}),
                                  types.uuid({Uuid::Random()}), coins({1}));
      return column;
    };
    Reopen(kLand);
    EXPECT_EQ(Save(), absl::OkStatus());
  }

  // Each walks into the next column, row by row, so that all columns form one ring.
  void WalkOn() {
    world->entities().Select(Mutable(types.transform)).ForEach([](Transform& each) {
      auto& [x, y, z] = each.position;
      x += 32;
      if (x < kSide * 32) return;
      x -= kSide * 32;
      z = std::fmod(z + 32, kSide * 32);
    });
    Tick();
  }

  // That there is each mob once and each coin, and how many mobs are stored where they stand now.
  int CheckStored(Revision as_of) {
    std::set<Uuid> mobs;
    int count = 0;
    int total = 0;
    std::vector<std::pair<Uuid, Transform>> places;
    const auto look = [&](ColumnPos, absl::StatusOr<Holder<ChunkStore>> column) {
      for (const auto& mob : column.value().Get<EntityChunk>()->entities) {
        ++count;
        total += mob.Get(coins)->count;
        mobs.insert(mob.Get(types.uuid)->uuid);
        places.emplace_back(mob.Get(types.uuid)->uuid, *mob.Get(types.transform));
      }
    };
    EXPECT_EQ(storage->LoadArea("w", kLand, look, as_of).Get().status(), absl::OkStatus());
    EXPECT_EQ(std::tuple(count, std::ssize(mobs), total),
              std::tuple(kSide * kSide, kSide * kSide, kSide * kSide))
        << "at revision " << as_of.number;
    return static_cast<int>(std::ranges::count_if(places, [&](const auto& each) {
      return *world->entities().Get(world->entities().FindByUuid(each.first), types.transform) ==
             each.second;
    }));
  }

  void CheckEachRevisionAfter(uint64_t first) {
    for (uint64_t each = first + 1; each < revision(); ++each) CheckStored({1, each});
    EXPECT_EQ(CheckStored({1, revision()}), kSide * kSide);
  }
};

TEST_F(WorldAtScale, AtomicMobsThatJoinAllColumnsAreEachStoredOnceAtEveryRevision) {
  const uint64_t before = revision();
  WalkOn();
  ASSERT_OK(Save());
  EXPECT_GT(revision(), before + 1);
  CheckEachRevisionAfter(before);
  EXPECT_THAT(problems, testing::IsEmpty());
}

TEST_F(WorldAtScale, AtomicTransfersThatJoinAllColumnsAreSavedInOneCommit) {
  const uint64_t before = revision();
  std::vector<Entity> mobs;
  world->entities().Select(coins).ForEach([&](Entity ref, const Coins&) { mobs.push_back(ref); });
  for (size_t i = 1; i < mobs.size(); ++i) {
    world->entities().Edit(mobs[i], coins)->count +=
        std::exchange(world->entities().Edit(mobs[i - 1], coins)->count, 0);
    ASSERT_OK(world->DeclareTransfer(mobs[i - 1], mobs[i]));
  }
  WalkOn();
  ASSERT_OK(Save());
  EXPECT_EQ(revision(), before + 1);
  CheckEachRevisionAfter(before);
}

TEST_F(WorldAtScale, TheBacklogOfAnOutageDrains) {
  const uint64_t before = revision();
  std::atomic<bool> down = true;
  engine->before_write = [&](const Batch&) {
    return down ? absl::UnavailableError("no answer") : absl::OkStatus();
  };
  WalkOn();
  Future<Done> early = world->Save();
  WorkUntil([&] { return !problems.empty(); });
  for (int i = 0; i < 5; ++i) WalkOn();
  for (int x = 0; x < kSide; ++x) ASSERT_OK(world->SetBlock({x * 32, 0, 0}, "Rock"));
  down = false;
  ASSERT_OK(Save());
  ASSERT_OK(early.Get());
  CheckEachRevisionAfter(before);
  for (int x = 0; x < kSide; ++x) ASSERT_EQ(StoredBlock({x * 32, 0, 0}), "Rock");
  ASSERT_OK(world->Close());
}

using WorldSavesLittle = WorldTest;

TEST_F(WorldSavesLittle, OnlyTheRecordsThatChangedAreReadOrWritten) {
  options.generator = [this](ColumnPos) {
    Holder<ChunkStore> column = schema.NewColumn();
    for (const int y : {0, 1})
      column.Get<ChunkColumn>()->sections.at(y).Get<BlockSection>()->blocks.Set(0, "Rock");
    return column;
  };
  Reopen();
  const Entity walker = world->entities().Spawn(In(0));
  world->entities().Spawn(In(1));
  ASSERT_OK(Save());
  std::set<std::string> used;
  const auto note = [&used](std::string_view key) {
    if (key.starts_with(kRecordSpace)) used.emplace(key);
    return absl::OkStatus();
  };
  engine->before_read = note;
  engine->before_write = [&](const Batch& batch) {
    for (const Mutation& each : batch) note(each.key).IgnoreError();
    return absl::OkStatus();
  };
  world->entities().Select(Mutable(types.transform)).ForEach([&](Entity ref, Transform& each) {
    each.position.y += ref == walker ? 1 : 0;
  });
  Tick();
  EXPECT_EQ(world->stats().unsaved, 1);
  ASSERT_OK(world->Close());
  EXPECT_THAT(used, testing::ElementsAre(RecordKey(ObjectKey(Address::Column("w", {}), OwnerId{1}),
                                                   {RecordKind::kEntities})));
}

}  // namespace
}  // namespace worldkeep
