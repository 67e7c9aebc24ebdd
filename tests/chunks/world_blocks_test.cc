#include "worldkeep/chunks/cell.h"
#include "worldkeep/tests/chunks/world_fixture.h"
#include "worldkeep/tests/support/random.h"

namespace worldkeep {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using WorldBlocks = WorldTest;

TEST_F(WorldBlocks, ChangingABlockResetsItsCellInAWorldAndInAHolderAlike) {
  constexpr BlockPos kAt{1, 40, 2};
  constexpr int kCell = IndexInSection(1, 40, 2);
  Holder<ChunkStore> column = schema.NewColumn();
  ASSERT_OK(SetBlock(schema, column, {1, 7, 2}, "Rock"));
  ASSERT_OK(SetBlock(schema, column, kAt, "Chest"));
  Holder<ChunkStore>& section = column.Get<ChunkColumn>()->sections.at(1);
  section.Ensure(types.block_physics)->support.Set(kCell, 3);
  BlockSection& blocks = *section.Get<BlockSection>();
  blocks.rotation.Set(kCell, 2);
  blocks.filler.Set(kCell, 5);
  const std::vector<uint16_t> bright(kSectionCells, 15);
  blocks.local_light.SetValues(std::span<const uint16_t, kSectionCells>(bright));
  column.Get<BlockComponentChunk>()->block_entities.push_back(
      {IndexBlockInColumn(1, 40, 2), Holder(chest({1}))});
  options.generator = [column](ColumnPos) { return column; };
  Reopen({});
  const Ref<ChunkStore> block_entity = world->chunks().BlockEntityAt(kAt);
  EXPECT_EQ(world->chunks().Get(block_entity, types.block_state_info)->position, kAt);
  EXPECT_EQ(ReadCell(column, kAt)->height, 40);

  ASSERT_OK(world->SetBlock(kAt, kEmpty));
  ASSERT_OK(SetBlock(schema, column, kAt, kEmpty));
  EXPECT_FALSE(world->chunks().Contains(block_entity));
  EXPECT_EQ(world->CopyColumn({0, 0})->Encode(), column.Encode());
  ASSERT_OK_AND_ASSIGN(const Cell cell, ReadCell(column, kAt));
  EXPECT_EQ(std::tuple(cell.rotation, cell.filler, cell.support, cell.local_light, *cell.height),
            std::tuple(0, 0, 0, 0, 7));
  EXPECT_FALSE(cell.block_entity);
}

TEST_F(WorldBlocks, TheHeightMapStaysTrueUnderRandomChanges) {
  Reopen({{-1, -1}, {-1, -1}});
  Random random;
  std::set<int> solid;
  for (int i = 0; i < 500; ++i) {
    const int y = random.Between(0, 7) * 50 + 1;  // also above the ten standard sections
    const char* block = std::array{"Rock", "Plant_Grass", kEmpty}[random.Between(0, 2)];
    ASSERT_OK(world->SetBlock({-3, y, -32}, block));
    solid.erase(y);
    if (block == std::string("Rock")) solid.insert(y);
    const auto* surface =
        world->chunks().Get(world->chunks().ColumnAt({-1, -1}), types.block_chunk);
    ASSERT_EQ(surface->heights[IndexInMap(-3, -32)], solid.empty() ? 0 : *solid.rbegin());
  }
}

TEST_F(WorldBlocks, ACellThatCannotBeChangedSaysWhereAndWhy) {
  Reopen({});
  EXPECT_FAILS(world->SetBlock({-1, 0, 0}, "Rock"), Code::kUnavailable,
               "-1 0 0: its column is not");
  EXPECT_FAILS(world->SetBlock({0, 1 << 30, 0}, "Rock"), Code::kInvalidArgument, "outside");
  EXPECT_FAILS(world->SetBlock({}, ""), Code::kInvalidArgument, "not a name");
  EXPECT_FAILS(world->SetBlock({}, std::string(256, 'x')), Code::kInvalidArgument, "255 bytes");
  EXPECT_FAILS(world->chunks().SetFluid({}, {"Water", 16}), Code::kInvalidArgument, "at most 15");
  EXPECT_FALSE(
      world->chunks().RemoveEntity(world->chunks().ColumnAt({}), RemoveReason::kRemove).ok());
}

TEST_F(WorldBlocks, ForEachTickingFollowsEachStrategyAndLeavesNewCellsForTheNextRound) {
  Reopen({{-1, 0}, {0, 0}});
  ChunkStore& chunks = world->chunks();
  for (const int x : {-3, 1, 2}) ASSERT_OK(chunks.SetTicking({x, -5, 0}, true));
  std::vector<int> visited;
  const auto visit = [&](BlockPos at) {
    visited.push_back(at.x);
    EXPECT_EQ(chunks.SetTicking({9, at.y, at.z}, true), absl::OkStatus());
    if (at.x == 1) return BlockTickStrategy::kSleep;
    return at.x == 2 ? BlockTickStrategy::kIgnored : BlockTickStrategy::kContinue;
  };
  EXPECT_EQ(chunks.ForEachTicking(visit), 2);
  EXPECT_THAT(std::exchange(visited, {}), ElementsAre(-3, 1, 2));
  EXPECT_EQ(chunks.ForEachTicking(visit), 2);
  EXPECT_THAT(visited, ElementsAre(-3, 2, 9));

  ASSERT_OK(Save());
  const uint64_t before = revision();
  chunks.ForEachTicking([](BlockPos) { return BlockTickStrategy::kContinue; });
  Tick();
  EXPECT_EQ(world->stats().unsaved, 0);
  ASSERT_OK(world->Close());
  EXPECT_EQ(revision(), before);
}

TEST_F(WorldBlocks, ASystemCanBuildInANewSectionAndGiveTheBlockAnEntity) {
  Reopen({});
  constexpr BlockPos kHigh{4, 1000, 4};
  world->schedule().Add("Build", [&](const Step&) {
    EXPECT_EQ(world->SetBlock(kHigh, "Chest"), absl::OkStatus());
    EXPECT_TRUE(world->chunks().AddBlockEntity(kHigh, Holder(chest({4}))).ok());
    EXPECT_EQ(world->SetBlock(kHigh, "Chest"), absl::OkStatus());  // which changes nothing
    for (const char* block : {"Rock", kEmpty}) ASSERT_OK(world->SetBlock({4, 2000, 4}, block));
  });
  Tick();
  Reopen({});
  EXPECT_EQ(*world->chunks().GetBlock(kHigh), "Chest");
  EXPECT_EQ(*world->chunks().GetBlock({4, 2000, 4}), kEmpty);
  EXPECT_EQ(world->chunks().Get(world->chunks().BlockEntityAt(kHigh), chest)->count, 4);
  EXPECT_THAT(problems, IsEmpty());
}

}  // namespace
}  // namespace worldkeep
