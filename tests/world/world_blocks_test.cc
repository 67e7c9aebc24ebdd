#include "chunks/column_access.h"
#include "hytale/column/column_document.h"
#include "tests/support/newer_column.h"
#include "tests/support/random.h"
#include "tests/world/world_fixture.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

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
  blocks.filler.Set(kCell, 1);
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

// A bed whose origin is the last cell of column 0,0, and whose other cell is the first of 1,0.
Holder<ChunkStore> WithHalfABed(const Schema& schema, ColumnPos position) {
  Holder<ChunkStore> column = schema.NewColumn();
  const int x = position.x == 0 ? 31 : 0;
  EXPECT_EQ(SetBlock(schema, column, {x, 5, 5}, "Bed"), absl::OkStatus());
  auto& sections = column.Get<ChunkColumn>()->sections;
  sections.at(0).Get<BlockSection>()->filler.Set(IndexInSection(x, 5, 5), position.x);
  const std::vector<uint16_t> bright(kSectionCells, 15);
  sections.at(4).Get<BlockSection>()->global_light.SetValues(
      std::span<const uint16_t, kSectionCells>(bright));
  return column;
}

TEST_F(WorldBlocks, ALargeBlockGoesWholeOrNotAtAll) {
  options.generator = [this](ColumnPos position) { return WithHalfABed(schema, position); };
  Reopen({{1, 0}, {1, 0}});
  EXPECT_FAILS(world->SetBlock({32, 5, 5}, "Rock"), Code::kUnavailable, "a cell in another column");
  Reopen({{0, 0}, {1, 0}});
  const Ref<ChunkStore> lock = world->chunks().AddBlockEntity({31, 5, 5}, Holder(chest())).value();
  ASSERT_OK(world->SetBlock({32, 5, 5}, "Rock"));
  EXPECT_FALSE(world->chunks().Contains(lock));
  ASSERT_OK(Save());
  EXPECT_EQ(StoredBlock({31, 5, 5}), kEmpty);
  EXPECT_EQ(ReadCell(*Stored({0, 0}), {31, 5, 5})->height, 0);
  EXPECT_EQ(ReadCell(*Stored({1, 0}), {32, 5, 5})->filler, 0);
}

TEST_F(WorldBlocks, AShadowDropsTheLightBeneathItAndThatOfLitNeighbours) {
  options.generator = [this](ColumnPos position) { return WithHalfABed(schema, position); };
  Reopen({{0, 0}, {2, 0}});
  ASSERT_OK(world->SetBlock({3, 300, 3}, "Rock"));
  ASSERT_OK(Save());
  std::vector<int> light;
  for (const int x : {0, 1, 2})
    light.push_back(ReadCell(*Stored({x, 0}), {0, 130, 0})->global_light);
  EXPECT_THAT(light, ElementsAre(0, 0, 15));
}

TEST_F(WorldBlocks, AWorldFromASaveRefusesACellOutsideItsHeightAtOnce) {
  ASSERT_OK(universe->CreateWorld({"w", false, {1, 0, ""}}, ""));
  Reopen({});
  ChunkStore& chunks = world->chunks();
  EXPECT_FAILS(chunks.SetBlock({0, 320, 0}, "Rock"), Code::kInvalidArgument, "block 0 320 0");
  EXPECT_FAILS(chunks.SetFluid({0, -1, 0}, {"Water", 8}), Code::kInvalidArgument, "y 0 to 319");
  EXPECT_FAILS(chunks.SetTicking({0, -1, 0}, true), Code::kInvalidArgument, "y 0 to 319");
  EXPECT_FAILS(chunks.AddBlockEntity({0, 320, 0}, Holder(chest())), Code::kInvalidArgument, "319");
  ASSERT_OK(chunks.SetBlock({0, 319, 0}, "Rock"));
  ASSERT_OK(Save());
  EXPECT_EQ(StoredBlock({0, 319, 0}), "Rock");
}

TEST_F(WorldBlocks, AColumnOfANewerGameIsLiveAndSavedInItsLayout) {
  const Document chest_at_7 = Json(R"({"Blocks": {"7": {"Components": {"Chest": {"Count": 4}}}}})");
  Holder<EntityStore> sheep(In(0), coins({9}));
  Document saved = NewerColumn(
      {{"Entity", Document{{"Entities", Array{sheep.Encode()}}}}, {"BlockComponent", chest_at_7}});
  const Document sealed = Json(R"({"Version": 3})");
  ComponentsOf(*SectionsOf(saved).at(9).holder)->Append("Entity", sealed);
  options.generator = [&](ColumnPos) {
    return Holder<ChunkStore>::Decode(schema.chunks(), *hytale::ColumnFromBson(*ToBson(saved)))
        .value();
  };
  Reopen({});
  EXPECT_THAT(problems, testing::Contains(testing::HasSubstr("component Entity of version 3")));
  EXPECT_EQ(world->chunks().Get(world->chunks().BlockEntityAt({7, 0, 0}), chest)->count, 4);
  world->entities().Select(Mutable(types.transform)).ForEach([](Transform& each) {
    each.position.y = 100;
  });
  ASSERT_OK(world->SetBlock({1, 40, 0}, "Chest"));
  ASSERT_OK(world->chunks().AddBlockEntity({1, 40, 0}, Holder(chest({5}))));
  ASSERT_OK(world->Close());

  Document again = FromBson(hytale::ColumnToBson(Stored({})->Encode()).value()).value();
  const auto in_section = [&again](int y, const std::string& path) {
    const Value* value = ValueAt(
        again, "Components.ChunkColumn.Sections." + std::to_string(y) + ".Components." + path);
    return value == nullptr ? Value() : *value;
  };
  EXPECT_EQ(in_section(0, "Entity.Entities"), Array());
  EXPECT_EQ(in_section(3, "Entity.Entities.0.Components.Coins.Count"), 9);
  EXPECT_EQ(in_section(0, "BlockComponent"), chest_at_7);
  EXPECT_EQ(in_section(1, "BlockComponent.Blocks.8193.Components.Chest.Count"), 5);
  EXPECT_EQ(in_section(1, "Block.Version"), 7);
  EXPECT_EQ(in_section(9, "Entity"), sealed);
  EXPECT_EQ(ComponentOf(again, "EntityChunk"), nullptr);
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
