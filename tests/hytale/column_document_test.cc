#include "hytale/column/column_document.h"

#include "chunks/unread.h"
#include "hytale/column/payloads.h"
#include "records/records.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::hytale {
namespace {

using namespace std::string_literals;

// Migration 11; then ids 7 "Rock" and 2 "Empty", unsorted and with a gap, and an unused id 3.
// Cell 0 is rock, and cell 9 ticks.
std::string OddBlocks(char rock_count = 1) {
  return "\0\0\0\x0b\x01\0\x03"s + "\x07\0\x04Rock\0"s + rock_count + "\x02\0\x05"s +
         "Empty\x7f\xff" + "\x03\0\x03Old\0\0"s + "\x72" + std::string(16383, '\x22') +
         "\0\x01\0\x01"s + "\0\0\0\0\0\0\x02\0"s + std::string(12, '\0');
}

std::string ColumnWith(const Document& section) {
  const Document sections = {{"Sections", Array{Document{{"Components", section}}}}};
  return ToBson({{"Components", Document{{"ChunkColumn", sections}}}}).value();
}

// Through records and holders, as a game's load and save would take it.
Holder<ChunkStore> Load(const std::string& bson, int kept_payloads) {
  Document column = ColumnFromBson(bson).value();
  EXPECT_EQ(std::ssize(UnreadPartsOf(column)), kept_payloads);
  const auto records = PackObject(ObjectKind::kColumn, std::move(column)).value();
  const auto document = std::get<Document>(UnpackObject(ObjectKind::kColumn, records).value());
  auto holder = Holder<ChunkStore>::Decode(Schema::Default().chunks(), document).value();
  EXPECT_TRUE(ColumnToBson(holder.Encode()).value() == bson);
  return holder;
}

TEST(ColumnDocument, ReadsEachPayloadInItsOwnNibbleOrder) {
  const std::string nibbles = "\x01\x5a" + std::string(16383, '\0');
  const auto column = Load(
      ColumnWith({{"Block", Document{{"Mod", 1}, {"Data", Bytes(OddBlocks())}, {"Version", 6}}},
                  {"Fluid", Document{{"Version", 0}, {"Data", Bytes("\0"s + nibbles)}}},
                  {"BlockPhysics", Document{{"Data", Bytes(nibbles)}}}}),
      0);
  const Cell first = ReadCell(column, {0, 0, 0}).value();
  EXPECT_EQ(first.block, "Rock");
  EXPECT_EQ(first.fluid_level, 0xa);
  EXPECT_EQ(first.support, 0x5);
  EXPECT_FALSE(first.ticking);
  EXPECT_EQ(ReadCell(column, {1, 0, 0})->block, kEmpty);
  EXPECT_TRUE(ReadCell(column, {9, 0, 0})->ticking);
}

TEST(ColumnDocument, KeepsWhatItCouldNotWriteBackAndCountsIt) {
  for (const Document& block :
       {Document{{"Version", 7}, {"Data", Bytes(OddBlocks())}},
        Document{{"Version", 5}, {"Data", Bytes(OddBlocks())}},
        Document{{"Version", 6}, {"Data", Bytes(OddBlocks(2))}},
        Document{{"Version", 6}, {"Data", Bytes(OddBlocks() + "x")}},
        Document{{"Version", 6}, {"Data", Bytes("short")}}, Document{{"Version", 6}}}) {
    EXPECT_FALSE(ReadCell(Load(ColumnWith({{"Block", block}}), 1), {}).ok());
  }
}

TEST(ColumnDocument, RandomColumnsRoundTripBothWays) {
  Random random;
  for (int i = 0; i < 25; ++i) {
    const auto column = random.Column(false);
    const auto again = Load(ColumnToBson(column.Encode()).value(), 0);
    EXPECT_EQ(again.Get<ChunkColumn>()->sections.at(i % 10).Encode(),
              column.Get<ChunkColumn>()->sections.at(i % 10).Encode());
    EXPECT_EQ(again.Get<BlockChunk>()->tints, column.Get<BlockChunk>()->tints);
    EXPECT_EQ(again.Get<BlockChunk>()->heights, column.Get<BlockChunk>()->heights);
  }
}

TEST(ColumnDocument, WhateverItAcceptsOfDamagedBsonComesBackTheSame) {
  Random random;
  auto column = Schema::Default().NewColumn();
  column.Get<EnvironmentChunk>()->Set(0, 0, 9, "Env");
  const std::array originals = {
      ColumnToBson(column.Encode()).value(),
      ColumnWith({{"Block", Document{{"Version", 6}, {"Data", Bytes(OddBlocks())}}}})};
  int kept = 0;
  for (int i = 0; i < 1500; ++i) {
    const std::string& original = originals[i % 2];
    const size_t start = i % 4 < 2 ? 0 : original.size() - 200;  // the ends have the structure
    const std::string bson =
        std::string(original).replace(start, 200, random.Damage(original.substr(start, 200)));
    if (auto read = ColumnFromBson(bson); read.ok()) {
      kept += std::ssize(UnreadPartsOf(*read));
      ASSERT_TRUE(ColumnToBson(*read).value() == bson);
    }
  }
  EXPECT_GT(kept, 50);
}

TEST(ColumnDocument, ANewAirSectionIsTheGamesSeventeenBytes) {
  EXPECT_EQ(WritePayload(BlockSection()), "\0\0\0\x0b"s + std::string(13, '\0'));
}

TEST(ColumnDocument, ATickingAirSectionGetsAPaletteOfOneEntry) {
  BlockSection section;
  section.ticking.Set(kSectionCells - 1, true);
  const std::string payload = WritePayload(section);
  EXPECT_EQ(payload.substr(4, 13), "\x01\0\x01\0\0\x05"s + "Empty\x80\0"s);
  BlockSection again;
  ASSERT_OK(ReadPayload(payload, again));
  EXPECT_THAT(again.ticking.Cells(), testing::ElementsAre(kSectionCells - 1));
}

TEST(ColumnDocument, AKeptTableOfHeightsSurvivesAndGrowsWithEdits) {
  BlockChunk surface;
  surface.height_table = {9, 0, 5};
  surface.heights[1023] = -1;
  BlockChunk again;
  ASSERT_OK(ReadPayload(WritePayload(surface), again));
  EXPECT_EQ(again.heights, surface.heights);
  EXPECT_THAT(again.height_table, testing::ElementsAre(9, 0, 5, -1));
  EXPECT_THAT(again.tint_table, testing::IsEmpty());
}

TEST(ColumnDocument, FillsMissingSectionsAndRefusesThoseBeyondTheTen) {
  auto column = Schema::Default().NewColumn();
  auto& sections = column.Get<ChunkColumn>()->sections;
  sections.at(7).Get<BlockSection>()->blocks.Fill("Rock");
  const std::string whole = ColumnToBson(column.Encode()).value();
  std::erase_if(sections, [](const auto& each) { return each.first != 7; });
  EXPECT_TRUE(ColumnToBson(column.Encode()).value() == whole);
  sections[-1] = Schema::Default().NewSection();
  EXPECT_TRUE(ColumnToBson(column.Encode()).value() == whole);
  sections[-1].Get<BlockSection>()->blocks.Set(0, "Rock");
  EXPECT_FAILS(ColumnToBson(column.Encode()), Code::kFailedPrecondition, "has section -1");
}

}  // namespace
}  // namespace worldkeep::hytale
