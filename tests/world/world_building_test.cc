// Placing whole blocks, filling, and asking about the ground.
#include "tests/support/random.h"
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

class WorldBuilding : public WorldTest {
 protected:
  WorldBuilding() { Reopen({{-1, 0}, {0, 0}}); }

  ChunkStore& chunks() { return world->chunks(); }
};

TEST_F(WorldBuilding, ABlockIsPlacedWithItsRotationAndCellsOrNotAtAll) {
  const PlacedBlock door{.block = "Door", .rotation = 2, .further_cells = {{0, 1, 0}, {-1, 0, 0}}};
  ASSERT_OK(chunks().SetBlock({0, 31, 0}, door));
  const auto lock = chunks().AddBlockEntity({0, 31, 0}, Holder(chest())).value();
  const Cell upper = chunks().ReadCell({0, 32, 0}).value();
  EXPECT_EQ(std::tuple(upper.block, upper.rotation, upper.filler), std::tuple("Door", 2, 1 << 10));
  EXPECT_EQ(chunks().ReadCell({-1, 31, 0})->filler, 31);
  EXPECT_EQ(*chunks().HeightAt(0, 0), 32);

  ASSERT_OK(chunks().SetBlock(
      {0, 31, 0}, {.block = "Door", .rotation = 3, .further_cells = door.further_cells}));
  EXPECT_EQ(chunks().ReadCell({-1, 31, 0})->rotation, 3);
  EXPECT_TRUE(chunks().Contains(lock));
  EXPECT_FAILS(chunks().SetBlock({0, 31, 0}, {.block = "Bed", .further_cells = {{0, 0, -1}}}),
               Code::kUnavailable, "not loaded");
  EXPECT_FAILS(chunks().SetBlock({0, 31, 0}, {.block = "Bed", .further_cells = {{16, 0, 0}}}),
               Code::kInvalidArgument, "-16 to 15");
  EXPECT_FAILS(chunks().SetBlock({0, 31, 0}, {.block = "Bed", .rotation = 64}),
               Code::kInvalidArgument, "rotation 64");
  EXPECT_EQ(*chunks().GetBlock({0, 31, 0}), "Door");

  ASSERT_OK(chunks().SetBlock({0, 31, 0}, {.block = "Door", .further_cells = {{0, 1, 0}}}));
  EXPECT_EQ(*chunks().GetBlock({-1, 31, 0}), kEmpty);
  ASSERT_OK(chunks().RemoveBlock({0, 32, 0}));
  EXPECT_FAILS(chunks().HeightAt(0, 0), Code::kNotFound, "no opaque block");
}

TEST_F(WorldBuilding, TheGameSaysWhichBlocksCountForTheHeight) {
  ASSERT_OK(chunks().SetBlock({1, 40, 1}, "Rock"));
  ASSERT_OK(chunks().SetBlock({1, 50, 1}, "Plant_Grass"));
  EXPECT_EQ(*chunks().HeightAt(1, 1), 40);

  schema.set_opaque([](std::string_view block) { return block != "Rock"; });
  ASSERT_OK(chunks().SetBlock({2, 40, 2}, "Plant_Grass"));
  ASSERT_OK(chunks().SetBlock({2, 50, 2}, "Rock"));
  EXPECT_EQ(*chunks().HeightAt(2, 2), 40);
}

TEST_F(WorldBuilding, FillingABoxIsSettingEachOfItsCells) {
  World& twin = OpenOther("twin", {{-1, 0}, {0, 0}});
  Random random;
  const auto place = [&] {
    return BlockPos{random.Between(-6, 5), random.Between(26, 37), random.Between(1, 6)};
  };
  for (int round = 0; round < 60; ++round) {
    const BlockPos at = place();
    for (World* each : {world.get(), &twin}) {
      ASSERT_OK(each->chunks().SetBlock(
          at,
          {.block = "Bed", .rotation = 1, .further_cells = {{1, 0, 0}, {0, -1, 0}, {1, -1, 0}}}));
      ASSERT_OK(each->chunks().AddBlockEntity(at, Holder(chest())));
    }
    const BlockPos low = place();
    const Box box{
        low,
        {low.x + random.Between(0, 4), low.y + random.Between(0, 4), low.z + random.Between(0, 2)}};
    const char* block = std::array{"Rock", "Plant_Grass", kEmpty}[random.Between(0, 2)];
    ASSERT_OK(chunks().Fill(box, block));
    for (int i = 0; i < 18 * 18 * 10; ++i) {
      const BlockPos cell{i % 18 - 7, i / 18 % 18 + 24, i / 18 / 18};
      if (box.Contains(cell)) {
        ASSERT_OK(twin.SetBlock(cell, block));
      }
    }
    for (int i = 0; i < 18 * 18 * 10; ++i) {
      const auto facts = [i](World& each) {
        const Cell cell =
            each.chunks().ReadCell({i % 18 - 7, i / 18 % 18 + 24, i / 18 / 18}).value();
        return std::tuple(cell.block, cell.rotation, cell.filler, cell.height,
                          cell.block_entity.has_value());
      };
      ASSERT_EQ(facts(*world), facts(twin)) << round << " " << i;
    }
  }
  EXPECT_FAILS(chunks().Fill({{0, 0, 0}, {32, 0, 0}}, "Gold"), Code::kUnavailable, "block 32 0 0");
  EXPECT_EQ(*chunks().GetBlock({}), kEmpty);
  EXPECT_FAILS(chunks().Fill({{1, 0, 0}, {}}, "Gold"), Code::kInvalidArgument, "beyond its max");
  EXPECT_FAILS(chunks().Fill({{INT32_MIN, 0, 0}, {INT32_MAX, 0, 0}}, "Gold"),
               Code::kInvalidArgument, "limit");
}

TEST_F(WorldBuilding, WhatIsLiveIsWhatIsSavedAsSectionsGainAndLoseTheirRecords) {
  Random random;
  for (int round = 0; round < 60; ++round) {
    const BlockPos at{random.Between(0, 31), 32 * random.Between(0, 3), 0};
    const Ref<ChunkStore> section = chunks().SectionAt(SectionOf(at));
    if (random.OneIn(3)) {
      *chunks().Edit(section, types.block) = {};
    } else if (random.OneIn(2)) {
      ASSERT_OK(chunks().SetBlock(at, "Rock_" + std::to_string(round)));
    } else {
      ASSERT_OK(chunks().SetTicking(at, !*chunks().IsTicking(at)));
    }
    if (random.OneIn(3)) continue;
    ASSERT_OK(Save());
    ASSERT_EQ(Stored({})->Encode(), world->CopyColumn({})->Encode()) << round;
  }
}

TEST_F(WorldBuilding, ARayStopsAtTheFirstBlockAndNamesTheFace) {
  ASSERT_OK(chunks().Fill({{-4, 0, 0}, {-4, 9, 9}}, "Glass"));
  ASSERT_OK(chunks().Fill({{-8, 0, 0}, {-8, 9, 9}}, "Rock"));
  const RayHit hit = chunks().Raycast({3, 0.75, 1.5}, {-4, 3, 0}, 20).value().value();
  EXPECT_EQ(std::tuple(hit.cell, hit.normal, hit.block),
            std::tuple(BlockPos{-4, 5, 1}, BlockPos{1, 0, 0}, "Glass"));
  EXPECT_DOUBLE_EQ(hit.distance, 7.5);
  const auto solid = [](std::string_view block) { return block == "Rock"; };
  EXPECT_EQ(chunks().Raycast({3, 0.5, 1.5}, {-1, 0, 0}, 20, solid).value()->cell,
            (BlockPos{-8, 0, 1}));
  EXPECT_FALSE(chunks().Raycast({3, 0.5, 1.5}, {-1, 0, 0}, 5.9).value());
  EXPECT_EQ(chunks().Raycast({-3.5, 1, 1}, {0, 1, 0}, 0).value()->normal, BlockPos());
  EXPECT_FAILS(chunks().Raycast({3, 0.5, 1.5}, {1, 0, 0}, 40), Code::kUnavailable, "block 32 0 1");
  EXPECT_FAILS(chunks().Raycast({}, {}, 1), Code::kInvalidArgument, "no direction");
  EXPECT_FAILS(chunks().Raycast({NAN, 0, 0}, {1, 0, 0}, 1), Code::kInvalidArgument,
               "within the world");
}

TEST_F(WorldBuilding, ACellsLightIsThatOfTheWholeSection) {
  Random random;
  std::vector<uint16_t> values(kSectionCells, 7);
  for (int i = 0; i < 200; ++i) values[random.Between(0, kSectionCells - 1)] = i;
  Light light;
  light.SetValues(std::span<const uint16_t, kSectionCells>(values));
  for (int cell = 0; cell < kSectionCells; ++cell) ASSERT_EQ(light.Get(cell), values[cell]) << cell;
}

TEST_F(WorldBuilding, ACellHasOneBlockEntityWhateverSystemsDoOnHearingOfTheLast) {
  constexpr BlockPos kAt{1, 2, 3};
  chunks().AddRefSystem({.query = chest, .removed = [&](Ref<ChunkStore> ref, RemoveReason why) {
                           if (why != RemoveReason::kRemove || chunks().Get(ref, chest)->count != 1)
                             return;
                           EXPECT_TRUE(chunks().AddBlockEntity(kAt, Holder(chest({0}))).ok());
                         }});
  const auto live = [&] {
    std::vector<int> counts;
    chunks().Select(chest).ForEach([&](const Coins& each) { counts.push_back(each.count); });
    return counts;
  };
  const auto replace = [&] {
    for (const int count : {1, 2}) ASSERT_OK(chunks().AddBlockEntity(kAt, Holder(chest({count}))));
  };
  replace();
  EXPECT_THAT(live(), testing::ElementsAre(2));
  world->schedule().Add("Replace", [&](const Step&) { replace(); });
  Tick();
  ASSERT_EQ(live().size(), 1);
  ASSERT_OK(Save());
  EXPECT_EQ(ReadCell(*Stored({}), kAt)->block_entity->Get(chest)->count, live()[0]);
  ticket = {};
  WorkUntil([&] { return world->stats().columns == 0; });
  EXPECT_EQ(chunks().size(), 0);
}

}  // namespace
}  // namespace worldkeep
