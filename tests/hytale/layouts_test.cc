// The layouts of game versions 0.6 and 0.7, to and from the model.
#include "chunks/column_access.h"
#include "chunks/unread.h"
#include "hytale/column/column_document.h"
#include "tests/support/checks.h"
#include "tests/support/newer_column.h"
#include "tests/support/random.h"
#include "worldkeep/chunks/cell.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::hytale {
namespace {

Holder<ChunkStore> Decoded(const Document& column) {
  return Holder<ChunkStore>::Decode(Schema::Default().chunks(), column).value();
}

TEST(Layouts, TheNumbersOfAnEnvironmentsRecordsHaveTheirHighBitFirst) {
  using std::string_literals::operator""s;
  // Three records, so two bits each: map cell 0 has the second, and map cell 2 the third.
  const std::string payload =
      "\2\0\1A\0\1B\2\3"s + "\0\0"s + "\1\x09\0\1"s + "\0\1"s + '\x48' + std::string(255, '\0');
  const std::string bson =
      *ToBson(NewerColumn({{"Environment", Document{{"Data", Bytes(payload)}}}}));
  const Holder<ChunkStore> column = Decoded(ColumnFromBson(bson).value());
  std::string names;
  for (const BlockPos at : {BlockPos{0, 9, 0}, {0, 10, 0}, {0, 32, 0}, {1, 10, 0}, {2, 0, 0}})
    names += ReadCell(column, at)->environment.value_or("?");
  EXPECT_EQ(names, "ABAAB");
  EXPECT_EQ(ReadCell(column, {})->height, std::nullopt);
  EXPECT_TRUE(ColumnToBson(column.Encode()).value() == bson);
}

TEST(Layouts, RandomContentSurvivesTheNewestLayout) {
  Random random;
  const Document empty = ColumnFromBson(*ToBson(NewerColumn())).value();
  for (int i = 0; i < 15; ++i) {
    Holder<ChunkStore> before = random.Column(false);
    before.Get<BlockChunk>()->no_height = kNoHeight;
    for (auto& entity : before.Get<EntityChunk>()->entities)
      entity.Put(Schema::Default().types().transform, {{0, 1.0 * random.Between(-50, 400), 0}, {}});
    Document edited = empty;
    edited.Set("Components", *before.Encode().Find("Components"));
    const std::string bson = ColumnToBson(edited).value();
    Document saved = FromBson(bson).value();
    for (const char* old : {"EntityChunk", "BlockComponentChunk", "EnvironmentChunk"})
      EXPECT_EQ(ComponentOf(saved, old), nullptr);

    Document read = ColumnFromBson(bson).value();
    ASSERT_THAT(UnreadPartsOf(read), testing::IsEmpty());
    ASSERT_TRUE(ColumnToBson(read).value() == bson);
    EXPECT_THAT(*EntitiesOf(read), testing::UnorderedElementsAreArray(*EntitiesOf(edited)));
    EXPECT_THAT(BlockEntitiesOf(read)->fields(),
                testing::UnorderedElementsAreArray(BlockEntitiesOf(edited)->fields()));
    const Holder<ChunkStore> after = Decoded(read);
    EXPECT_EQ(after.Get<BlockChunk>()->heights, before.Get<BlockChunk>()->heights);
    EXPECT_EQ(after.Get<BlockChunk>()->tints, before.Get<BlockChunk>()->tints);
    for (int n = 0; n < 2000; ++n) {
      const int cell = random.Between(0, kMapCells - 1);
      const int y = random.Between(0, 319);
      const std::string_view name = before.Get<EnvironmentChunk>()->Get(cell, y);
      if (name.empty()) continue;
      ASSERT_EQ(after.Get<EnvironmentChunk>()->Get(cell, y), name);
    }
  }
}

TEST(Layouts, WhateverItAcceptsOfADamagedColumnComesBackTheSame) {
  Random random;
  const Document holder = Json(R"({"Components": {"Transform": {"Position": {"Y": 40.0}}}})");
  const std::string whole =
      *ToBson(NewerColumn({{"Entity", Document{{"Entities", Array{holder, holder}}}},
                           {"BlockComponent", Document{{"Blocks", Document{{"7", holder}}}}}}));
  int with_unread = 0;
  for (int i = 0; i < 2000; ++i) {
    const std::string bson = random.Damage(whole);
    absl::StatusOr<Document> read = ColumnFromBson(bson);
    if (!read.ok()) continue;
    with_unread += UnreadPartsOf(*read).empty() ? 0 : 1;
    ASSERT_TRUE(ColumnToBson(*read).value() == bson);
  }
  EXPECT_GT(with_unread, 50);
}

TEST(StoredByTheFirstRelease, ABlockEntityThatItPutReplacesThatOfTheSection) {
  const auto holder = [](const char* name) {
    return Document{{"Components", Document{{name, Document()}}}};
  };
  const auto column = [&](const char* in_section) {
    const Document blocks = {{"Blocks", Document{{"7", holder(in_section)}}}};
    const Document section = {{"Components", Document{{"BlockComponent", blocks}}}};
    return Document{
        {"Components", Document{{"ChunkColumn", Document{{"Sections", Array{section}}}}}}};
  };
  Document stored = column("Old");
  (*EnsureBlockEntities(stored)).Append("7", holder("New"));
  ASSERT_TRUE(ConvertKeptParts(stored));
  EXPECT_EQ(ColumnToBson(stored), ToBson(column("New")));
}

}  // namespace
}  // namespace worldkeep::hytale
