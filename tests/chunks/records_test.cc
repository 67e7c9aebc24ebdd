#include "worldkeep/chunks/internal/records.h"

#include "worldkeep/chunks/internal/packing.h"
#include "worldkeep/chunks/internal/sample_terrain.h"
#include "worldkeep/tests/support/checks.h"
#include "worldkeep/tests/support/random.h"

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

struct Scheme {
  std::optional<std::string> (*pack)(std::string_view);
  absl::StatusOr<std::string> (*unpack)(std::string_view, size_t);
};

void CheckScheme(Scheme scheme, const std::string& content, Random& random) {
  const std::optional<std::string> packed = scheme.pack(content);
  ASSERT_TRUE(packed.has_value());
  ASSERT_EQ(scheme.unpack(*packed, content.size()).value(), content);
  ASSERT_FALSE(scheme.unpack(*packed, content.size() - 4).ok());
  for (int i = 0; i < 10; ++i) {
    const auto misread = scheme.unpack(random.Damage(*packed), content.size());
    ASSERT_EQ(misread.value_or(content).size(), content.size());
  }
}

TEST(Packing, EverySchemeRoundTripsFromUniformToNoise) {
  Random random;
  for (int i = 0; i < 60; ++i) {
    std::string cells = random.Noise(kSectionCells * random.Between(1, 2));
    const int keep = 1 << random.Between(0, 16);
    for (size_t at = 1; at < cells.size(); ++at) {
      if (!random.OneIn(keep)) cells[at] = cells[at - 1];
    }
    CheckScheme({PackRows, UnpackRows}, cells, random);
    CheckScheme({PackMap, UnpackMap}, cells.substr(0, kMapCells * random.Between(1, 4)), random);
    EnvironmentChunk environments;
    for (int n = 0; n < i * 20; ++n) {
      const auto y = static_cast<int32_t>(random.Bits()) >> random.Between(0, 1) * 24;
      environments.Set(random.Between(0, kMapCells - 1), y, INT32_MAX, random.OneIn(2) ? "A" : "B");
    }
    CheckScheme({PackRuns, UnpackRuns}, std::string(environments.layout().runs.view()), random);
  }
}

TEST(Packing, AnyBytesSurviveUnderAnyKey) {
  Random random;
  for (const char* key : {"Cells", "Heights", "Runs", "Other"}) {
    for (const size_t size : {0, 63, 64, 1000, 1024, 8192, 32768, 32769}) {
      const Document document = {{key, Bytes(random.Noise(size))}, {key, Bytes(size, 0)}};
      EXPECT_EQ(FromCapnp(ToCapnp(document, VoxelPacker()).value(), VoxelPacker()).value(),
                document);
    }
  }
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
