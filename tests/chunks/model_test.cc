#include <map>
#include <set>

#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

template <class T>
T Reloaded(const T& value) {
  return T::MakeCodec().Decode(T::MakeCodec().Encode(value)).value();
}

TEST(Coordinates, AreRightForNegativeValues) {
  EXPECT_EQ(ColumnOf({-1, 0, -33}), (ColumnPos{-1, -2}));
  EXPECT_EQ(SectionOf({-32, -1, 31}), (SectionPos{{-1, 0}, -1}));
  EXPECT_EQ(IndexBlockInColumn(-1024, 116, 1025), 116 * 1024 + 32);
  EXPECT_EQ(IndexBlockInColumn(-1, -1, -1), -1);
  EXPECT_EQ(IndexInSection(-1, -1, -1), kSectionCells - 1);
}

TEST(Coordinates, AnAreaStopsAtTheirEdge) {
  EXPECT_EQ(Area::Around({INT32_MAX, INT32_MIN}, 2),
            Area({{INT32_MAX - 2, INT32_MIN}, {INT32_MAX, INT32_MIN + 2}}));
}

TEST(Coordinates, IndexAndColumnGiveBackTheBlock) {
  Random random;
  for (int i = 0; i < 10000; ++i) {
    const BlockPos block{static_cast<int32_t>(random.Bits()),
                         random.Between(kMinSectionY * 32, kMaxSectionY * 32 + 31),
                         static_cast<int32_t>(random.Bits())};
    ASSERT_EQ(BlockInColumn(ColumnOf(block), IndexBlockInColumn(block.x, block.y, block.z)), block);
  }
}

TEST(Palette, FollowsAPlainArrayThroughRandomChangesAndReloads) {
  Random random;
  Palette<uint16_t> palette;
  std::vector<uint16_t> model(kSectionCells);
  for (int round = 0; round < 60; ++round) {
    const int keys = std::array{1, 3, 20, 300, 5000}[random.Between(0, 4)];
    const int cells = random.OneIn(2) ? 400 : kSectionCells;
    if (random.OneIn(8)) {
      palette.Fill(keys);
      std::ranges::fill(model, keys);
    }
    for (int n = 0; n < 3000; ++n) {
      const int cell = random.Between(0, cells - 1);
      model[cell] = random.Between(0, keys);
      palette.Set(cell, model[cell]);
    }
    if (random.OneIn(2)) palette = Reloaded(palette);
    std::map<uint16_t, int> expected;
    for (int cell = 0; cell < kSectionCells; ++cell) {
      ASSERT_EQ(palette.Get(cell), model[cell]);
      ++expected[model[cell]];
    }
    const std::vector<int> counts = palette.Counts();
    ASSERT_EQ(counts.size(), expected.size());
    for (size_t i = 0; i < counts.size(); ++i) {
      ASSERT_EQ(counts[i], expected[palette.layout().entries[i].key]);
    }
  }
}

TEST(Palette, HoldsADifferentNameInEveryCellAndShrinksBack) {
  Palette<std::string> palette;
  for (int cell = 0; cell < kSectionCells; ++cell) palette.Set(cell, std::to_string(cell));
  palette = Reloaded(palette);
  palette.Set(7, "new");
  EXPECT_EQ(palette.layout().entries.size(), kSectionCells);
  for (int cell = 0; cell < kSectionCells; ++cell) {
    ASSERT_EQ(palette.Get(cell), cell == 7 ? "new" : std::to_string(cell));
    palette.Set(cell, kEmpty);
  }
  EXPECT_EQ(Palette<std::string>::MakeCodec().Encode(palette), Document());
}

TEST(Palette, RefusesALayoutThatCellsCouldNotBeReadFrom) {
  using Names = Palette<std::string>;
  Bytes cells(kSectionCells, 0);
  cells.Edit()[9] = 1;
  EXPECT_FAILS(Names::FromLayout({{{0, "A"}}, cells}), Code::kInvalidArgument, "cell 9 has id 1");
  EXPECT_FAILS(Names::FromLayout({{{0, "A"}, {2, "B"}}, cells}), Code::kInvalidArgument, "cell 9");
  EXPECT_FAILS(Names::FromLayout({{{3, "A"}}, {}}), Code::kInvalidArgument, "has no entry");
  EXPECT_FAILS(Names::FromLayout({{{0, "A"}, {0, "B"}}, {}}), Code::kInvalidArgument,
               "two entries");
  EXPECT_FAILS(Names::FromLayout({{{0, "A"}}, Bytes(5, 0)}), Code::kInvalidArgument, "5 bytes");
  ASSERT_OK(Names::FromLayout({{{0, std::string(255, 'a')}}, {}}));
  EXPECT_FAILS(Names::FromLayout({{{0, std::string(256, 'a')}}, {}}), Code::kInvalidArgument,
               "255");
}

TEST(BlockSection, KeepsEachFormThatItsCodecWouldWriteOtherwise) {
  const auto with = [](const std::string& fields) {
    return Json(R"({"Components": {"Block": {"Version": 6, )" + fields + "}}}");
  };
  for (const char* fields : {
           R"("Migration": 11, "Blocks": {"Keys": ["A", "B"], "Ids": [1, 0]})",
           R"("Migration": 11, "Blocks": {"Keys": ["A", "B"], "Ids": [0, 1]})",
           R"("Migration": 11, "Blocks": {"Keys": ["A", "B"], "Ids": [1.0, 0]})",
           R"("Migration": 11, "Blocks": {"Ids": [1, 0], "Keys": ["A", "B"]})",
           R"("Migration": 11, "Blocks": {"Keys": ["A"], "Fill": 0})",
           R"("Migration": 11, "Blocks": {"Keys": ["A"], "Later": 1})",
           R"("Migration": 11, "Blocks": {"Keys": ["A"], "Keys": ["B"]})",
           R"("Migration": 11, "Blocks": {"Keys": []})",
           R"("Migration": 11, "Blocks": {})",
           R"("Migration": 11, "Rotation": {"Keys": [2.0]})",
           R"("Migration": 11, "Later": true)",
           R"("Migration": 11.0)",
           R"("Blocks": {"Keys": ["A"]}, "Migration": 11)",
       }) {
    ASSERT_OK_AND_ASSIGN(const auto section,
                         Holder<ChunkStore>::Decode(Schema::Default().chunks(), with(fields)));
    EXPECT_NE(section.Get<BlockSection>(), nullptr) << fields;
    EXPECT_EQ(section.Encode(), with(fields));
  }
}

TEST(TickingSet, FollowsAPlainSet) {
  Random random;
  TickingSet ticking;
  std::set<uint16_t> model;
  for (int i = 0; i < 5000; ++i) {
    const int cell = random.Between(0, 99) * 331 % kSectionCells;
    const bool on = random.OneIn(2);
    ASSERT_EQ(ticking.Set(cell, on), on ? model.insert(cell).second : model.erase(cell) > 0);
  }
  EXPECT_THAT(Reloaded(ticking).Cells(), testing::ElementsAreArray(model));
}

TEST(Light, RoundTripsAndGoesOutOfDate) {
  Random random;
  std::array<uint16_t, kSectionCells> values{};
  Light light;
  light.SetValues(values);
  EXPECT_EQ(light.layout().tree.size(), 17);
  for (int i = 0; i < 200; ++i) std::fill_n(&values[random.Between(0, 32000)], i, random.Bits());
  light.SetValues(values);
  EXPECT_TRUE(Reloaded(light).current());
  EXPECT_TRUE(std::ranges::equal(Reloaded(light).Values(), values));
  light.Invalidate();
  EXPECT_FALSE(Reloaded(light).current());
  EXPECT_FAILS(Light::FromLayout({Bytes(100, 0xff)}), Code::kInvalidArgument, "malformed");
}

TEST(EnvironmentChunk, FollowsAPlainMap) {
  Random random;
  EnvironmentChunk environments;
  std::map<std::pair<int, int>, std::string> model;
  for (int i = 0; i < 300; ++i) {
    const int cell = random.Between(0, 3) * 341;
    const int low = random.OneIn(9) ? INT32_MIN : random.Between(-20, 20);
    const int high = random.OneIn(9) ? INT32_MAX : random.Between(-20, 20);
    const std::string name = "Env" + std::to_string(random.Between(0, 3));
    environments.Set(cell, low, high, name);
    for (int y = std::max(low, -22); y <= std::min(high, 22); ++y) model[{cell, y}] = name;
    const EnvironmentChunk reloaded = Reloaded(environments);
    for (const auto& [at, expected] : model) ASSERT_EQ(reloaded.Get(at.first, at.second), expected);
  }
  EXPECT_EQ(environments.Get(1, 0), "");
}

TEST(Cell, ReadsSectionsAtAnyHeightAndAirElsewhere) {
  const Schema& schema = Schema::Default();
  auto column = schema.NewColumn();
  auto& below = column.Get<ChunkColumn>()->sections[-3] = schema.NewSection();
  below.Get<BlockSection>()->blocks.Set(IndexInSection(-1, -70, 5), "Rock");
  column = Holder<ChunkStore>::Decode(schema.chunks(), column.Encode()).value();
  EXPECT_EQ(ReadCell(column, {-1, -70, 5})->block, "Rock");
  EXPECT_EQ(ReadCell(column, {-1, 26, 5})->block, kEmpty);
  EXPECT_EQ(ReadCell(column, {-1, 9000, 5})->block, kEmpty);
}

TEST(Cell, ASectionThatIsNotUnderstoodIsNotAir) {
  const Document stored = Json(R"({"Components": {"ChunkColumn": {"Sections": [
      {"Components": {"Block": {"Version": 7}}}]}}})");
  const auto column = Holder<ChunkStore>::Decode(Schema::Default().chunks(), stored).value();
  EXPECT_FAILS(ReadCell(column, {0, 0, 0}), Code::kUnimplemented, "section 0");
  EXPECT_EQ(column.Encode(), stored);
}

}  // namespace
}  // namespace worldkeep
