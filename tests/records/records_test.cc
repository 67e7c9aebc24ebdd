#include "records/records.h"

#include "chunks/sample_terrain.h"
#include "codecs/blob_packer.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace worldkeep {
namespace {

std::vector<Record> Pack(const Holder<ChunkStore>& column) {
  return PackObject(ObjectKind::kColumn, column.Encode()).value();
}

Document Unpack(const std::vector<Record>& records) {
  return std::get<Document>(UnpackObject(ObjectKind::kColumn, records).value());
}

std::vector<std::string> Differing(const std::vector<Record>& now,
                                   const std::vector<Record>& before) {
  std::vector<std::string> ids;
  for (const Record& record : now) {
    if (std::ranges::count(before, record) == 0) ids.push_back(record.id.ToString());
  }
  return ids;
}

TEST(Records, RandomColumnsRoundTripThroughTheModel) {
  Random random;
  for (int i = 0; i < 40; ++i) {
    const auto column = random.Column(i % 2 == 0);
    const Document stored = Unpack(Pack(column));
    ASSERT_EQ(stored, column.Encode());
    const auto again = Holder<ChunkStore>::Decode(Schema::Default().chunks(), stored).value();
    ASSERT_EQ(again.Kept().size(), 1);  // the mod's
    for (const auto& [y, section] : again.Get<ChunkColumn>()->sections) {
      ASSERT_TRUE(section.Kept().empty());
      ASSERT_EQ(section.Encode(), column.Get<ChunkColumn>()->sections.at(y).Encode());
    }
  }
}

TEST(Records, AColumnOfAnyShapeRoundTrips) {
  Random random;
  constexpr std::array kKeys = {"Components",  "ChunkColumn",        "Sections",  "BlockChunk",
                                "EntityChunk", "Entities",           "SectionYs", "BlockComponents",
                                "Block",       "BlockComponentChunk"};
  const std::function<void(Document&)> rename = [&](Document& document) {
    for (Field& field : document.fields()) {
      field.key = kKeys[random.Bits() % kKeys.size()];
      if (auto* inner = field.value.As<Document>()) rename(*inner);
    }
  };
  for (int i = 0; i < 3000; ++i) {
    Document components = random.AnyDocument();
    rename(components);
    const Document column = {{"Components", components}};
    ASSERT_EQ(Unpack(PackObject(ObjectKind::kColumn, column).value()), column);
  }
}

TEST(Records, AnEditChangesOnlyItsOwnRecord) {
  auto column = SampleColumn(Schema::Default(), {0, 0}, 11);
  auto& blocks = *column.Get<ChunkColumn>()->sections.at(1).Get<BlockSection>();
  std::vector<Record> before = Pack(column);
  blocks.blocks.Set(5, "Rock_Ice");
  EXPECT_THAT(Differing(Pack(column), before), testing::ElementsAre("record section 1"));
  before = Pack(column);
  blocks.ticking.Set(5, true);
  EXPECT_THAT(Differing(Pack(column), before), testing::ElementsAre("record ticking of section 1"));
}

TEST(Records, AirSectionsLiveInTheLayout) {
  EXPECT_THAT(Differing(Pack(Schema::Default().NewColumn()), {}),
              testing::ElementsAre("record layout", "record surface", "record environment"));
}

TEST(Records, LongListsAndFilesContinueInFurtherRecords) {
  auto column = Schema::Default().NewColumn();
  const Document book = {{"Components", Document{{"Book", std::string(1 << 20, 'a')}}}};
  column.Get<EntityChunk>()->entities.assign(
      7, Holder<EntityStore>::Decode(Schema::Default().entities(), book).value());
  EXPECT_EQ(Pack(column).back().id, (RecordId{RecordKind::kEntities, 0, 2}));
  EXPECT_EQ(Unpack(Pack(column)), column.Encode());

  const Content file = Bytes(2 * kRecordPartBytes + 1, 7);
  std::vector<Record> parts = PackObject(ObjectKind::kGroupResource, file).value();
  EXPECT_TRUE(UnpackObject(ObjectKind::kGroupResource, parts).value() == file);
  parts.erase(parts.begin() + 1);
  EXPECT_FAILS(UnpackObject(ObjectKind::kGroupResource, parts), Code::kInvalidArgument, "part 2");
}

TEST(Records, RefusesARecordBeyondEitherLimit) {
  const auto pack = [](Bytes bytes) {
    return PackObject(ObjectKind::kPlayer, Document{{"A", bytes}});
  };
  EXPECT_FAILS(pack(Bytes(Random().Noise(kMaxRecordBytes))), Code::kInvalidArgument,
               "15 MiB packed");
  EXPECT_FAILS(pack(Bytes(kMaxUnpackedBytes, 0)), Code::kInvalidArgument, "64 MiB unpacked");
}

TEST(Records, RefusesRecordsThatAreNotOneColumn) {
  const std::vector<Record> whole = Pack(SampleColumn(Schema::Default(), {0, 0}, 11));
  EXPECT_FAILS(UnpackObject(ObjectKind::kColumn, {whole.begin() + 1, whole.end()}),
               Code::kInvalidArgument, "needs a layout");
  std::vector<Record> extra = whole;
  extra.push_back({{RecordKind::kSection, 77}, whole[3].payload});
  EXPECT_FAILS(UnpackObject(ObjectKind::kColumn, extra), Code::kInvalidArgument, "section 77");
}

}  // namespace
}  // namespace worldkeep
