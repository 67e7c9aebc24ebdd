
#include "chunks/apply_edit.h"
#include "records/packing.h"
#include "tests/storage/universe_fixture.h"
#include "tests/support/random.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

class RepackTest : public UniverseTest {
 protected:
  void Repack() {
    ASSERT_OK(universe->Repack({}, [] { return false; }));
  }
  StoredObject Load(int x) { return universe->LoadOne(At(x)).value(); }

  static size_t BytesOf(const StoredObject& object) {
    size_t bytes = 0;
    for (const Record& record : object.records) bytes += record.payload.size();
    return bytes;
  }

  absl::StatusOr<Revision> Edit(int x, ColumnEdit edit) {
    return universe->Commit({"", {{At(x), Load(x).revision, {}, {}, std::move(edit)}}});
  }
};

TEST_F(RepackTest, IsNoCommitAndChangesNoContent) {
  const StoredObject before = Load(1);
  const UniverseEntry entry = universe->feed().state()->universe;
  Repack();
  EXPECT_TRUE(universe->feed().state()->universe == entry);
  EXPECT_EQ(CountKeys(kVersionSpace), 0);
  EXPECT_LT(BytesOf(Load(1)), BytesOf(before));
  Reopen();
  EXPECT_EQ(Load(1).revision, before.revision);
  EXPECT_TRUE(SameContent(Load(1).records, before.records));
  EXPECT_EQ(Put(1, Sample(1), before.revision).value(), entry.revision);
  EXPECT_LT(BytesOf(Load(1)), BytesOf(before));
}

TEST_F(RepackTest, AnEditReturnsOnlyItsOwnRecordToTheDefault) {
  Repack();
  const StoredObject dense = Load(0);
  ASSERT_OK(Edit(0, {.cells = {{.position = {1, 1, 1}, .rotation = 1}}}));
  for (const Record& record : Load(0).records) {
    const bool edited = record.id == RecordId{RecordKind::kSection, 0};
    EXPECT_EQ(std::ranges::count(dense.records, record), edited ? 0 : 1) << record.id.ToString();
    EXPECT_TRUE(!edited || RepackDense(record.payload).value());
  }
}

TEST_F(RepackTest, ACommitMadeMeanwhileIsKept) {
  bool done = false;
  const std::string last = RecordKey(KeyOf(2), Load(2).records.back().id);
  engine->before_read = [&](std::string_view key) {
    if (key != last || std::exchange(done, true)) return absl::OkStatus();
    return Edit(0, {.cells = {{{1, 1, 1}, "Rock_Gold"}}}).status();
  };
  Repack();
  ASSERT_TRUE(done);
  EXPECT_EQ(ReadCell(Load(0).ToColumn(Schema::Default()).value(), {1, 1, 1})->block, "Rock_Gold");
}

TEST_F(RepackTest, DamageIsLeftAsItIs) {
  const std::string key = RecordKey(KeyOf(1), {RecordKind::kSection, 0});
  Tamper(key, Raw(key) + "x");
  Repack();
  ExpectOnlyTheMiddleColumnLost("record section 0");
}

TEST_F(RepackTest, TheCacheSparesReadsAndNeverServesAnOldRecord) {
  Load(0);
  int reads = 0;
  engine->before_read = [&reads](std::string_view) {
    ++reads;
    return absl::OkStatus();
  };
  Load(0);
  EXPECT_EQ(reads, 1);
  ASSERT_OK(Edit(0, {.cells = {{.position = {1, 1, 1}, .rotation = 1}}}));
  reads = 0;
  const StoredObject cached = Load(0);
  EXPECT_EQ(reads, 2);
  Reopen();
  EXPECT_EQ(cached.records, Load(0).records);
}

TEST_F(RepackTest, ReplacingSectionsGivesWhatEditingTheWholeColumnDoes) {
  Random random;
  for (int i = 0; i < 60; ++i) {
    ColumnEdit edit;
    for (int n = random.Between(1, 2); n > 0; --n) {
      Holder<ChunkStore> section = Sample(i).Get<ChunkColumn>()->sections.at(random.Between(0, 3));
      if (random.OneIn(2)) section.Get<BlockSection>()->ticking.Set(i, true);
      edit.sections[random.Between(-1, 3)] = section.Encode();
    }
    Spill ignored;
    Document expected =
        ApplyEdit(std::get<Document>(Load(0).Unpack().value()), {0, 0}, edit, ignored).value();
    ASSERT_OK(Edit(0, edit));
    ASSERT_TRUE(Load(0).records == PackObject(ObjectKind::kColumn, std::move(expected)).value())
        << i;
  }
}

}  // namespace

}  // namespace worldkeep
