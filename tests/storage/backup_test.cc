
#include "backup/backup.h"

#include "backup/backup_reader.h"
#include "backup/repository.h"
#include "records/packing.h"
#include "tests/storage/history_fixture.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Backups : public HistoryTest {
 protected:
  backup::CreateReport Create() { return backup::Create(*universe, repository.path(), {}).value(); }

  uint64_t Size() const {
    uint64_t bytes = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(repository.path()))
      bytes += file.is_regular_file() ? file.file_size() : 0;
    return bytes;
  }

  // From the newest backup.
  StoredObject Read(const Address& address) const {
    const auto opened =
        backup::Repository::Open(repository.path(), backup::Repository::Access::kRead).value();
    return backup::BackupReader(*opened->OpenPacks().value(), opened->backups().back())
        .LoadOne(address)
        .value();
  }

  TemporaryFolder repository = TemporaryFolder::Create().value();
};

TEST_F(Backups, TiersKeepHoursDaysAndWeeksAndTwentyThreeOfThemCostLittleMoreThanOne) {
  for (int x = 3; x < 100; ++x) ASSERT_OK(Put(x, Sample(x), {}));
  now = std::chrono::days(4);  // a Monday
  Create();
  const uint64_t one = Size();
  // Every six hours for nine weeks, one column in a hundred is new.
  for (int i = 1; i < 9 * 28; ++i) {
    now += 6h;
    ASSERT_OK(Put(i % 100, Sample(100 + i), Now()));
    if (i % 28 == 27 || i > 7 * 28) Create();
  }
  ASSERT_OK_AND_ASSIGN(const backup::PruneReport report,
                       backup::Prune(repository.path(), {1, 20, 7, 3, 0}, false));
  // Twenty quarters of a day reach five days back; two more days; and the end of the week before
  // those.
  std::vector<std::string> days;
  days.reserve(report.kept.size());
  for (const std::string& id : report.kept) days.push_back(id.substr(4, 7));
  ASSERT_EQ(days.size(), 24);
  EXPECT_THAT(std::vector(days.begin(), days.begin() + 6),
              ElementsAre("0222T18", "0301T18", "0302T18", "0303T18", "0304T00", "0304T06"));
  ASSERT_OK(backup::Prune(repository.path(), {1, 20, 7, 2, 0}, false));
  ASSERT_OK_AND_ASSIGN(const backup::VerifyReport verified, backup::Verify(repository.path(), {}));
  EXPECT_EQ(verified.backups.size(), 23);
  EXPECT_TRUE(verified.faults.empty() &&
              std::ranges::none_of(verified.backups, &backup::VerifyReport::Backup::losses));
  EXPECT_LT(Size(), one * 3 / 2);
  EXPECT_EQ(Read(At(7)).records, universe->LoadOne(At(7))->records);
}

TEST_F(Backups, TheSameContentInAnotherPackingOrPlaceIsStoredOnce) {
  Create();
  const uint64_t before = Size();
  std::vector<Record> records = universe->LoadOne(At(1))->records;
  for (Record& record : records)
    record.payload = ToCapnp(FromCapnp(record.payload, VoxelPacker()).value()).value();
  ASSERT_OK(universe->Commit({"", {{At(9), {}, records}}}));
  EXPECT_LT(Create().manifest.added_bytes, 400);
  EXPECT_LT(Size(), before + 1200);
  EXPECT_TRUE(SameContent(Read(At(9)).records, records));
}

TEST_F(Backups, IntactWhatIsDamagedIsLeftOutAndNeverReadAsAbsentAndAWholeCopyIsKept) {
  const std::string whole = Create().manifest.id;
  Set("w", 5, 1);
  for (const int x : {1, 5}) Tamper(RecordKey(KeyOf(x), {RecordKind::kSurface}), "garbage");
  now += 1s;
  EXPECT_THAT(Create().left_out, ElementsAre(HasSubstr("column 5,0: record surface")));
  ASSERT_OK(Read(At(1)).Unpack());
  EXPECT_FAILS(Read(At(5)).status, Code::kDataLoss, "was damaged when the backup was made");
  EXPECT_FAILS(Read(At(6)).status, Code::kNotFound, "");
  EXPECT_THAT(backup::Prune(repository.path(), {1, 0, 0, 0, 0}, false)->kept,
              testing::Contains(whole));
}

TEST_F(Backups, AnUnfinishedJobHoldsItsWorldBackAndAfterAnHourThatCountsAsLeftOut) {
  Set("w", 5, 1);
  ASSERT_OK_AND_ASSIGN(const Job job,
                       universe->BeginJob({{Uuid::Random()}, {JobKind::kRestore}, "", {"w"}}));
  ASSERT_OK(
      universe->Commit({.author = "", .writes = {Writing(At(5), Marked(2))}, .job = job.step}));
  EXPECT_THAT(Create().manifest.notes,
              ElementsAre(HasSubstr("as of revision 5, before its unfinished restore")));
  EXPECT_EQ(MarkOf(Read(At(5))), 1);
  ASSERT_OK(universe->ForkWorld({"w", "f"}));
  EXPECT_EQ(Get("f", 5).value(), 1);
  now += 2h;
  EXPECT_THAT(Create().left_out, ElementsAre(HasSubstr("all since revision 5")));
}

TEST_F(Backups, NothingIsRemovedFromUnderAReader) {
  Create();
  now += 1s;
  Create();
  const auto reader =
      backup::Repository::Open(repository.path(), backup::Repository::Access::kRead);
  EXPECT_FAILS(backup::Prune(repository.path(), {}, false), Code::kFailedPrecondition,
               "being restored from");
}

TEST_F(Backups, ABackupIsOfOneRevisionWhateverIsCommittedAndTrimmedMeanwhile) {
  ASSERT_OK(universe->CreateWorld({"z"}, ""));
  const Revision then = Set("z", 0, 1);
  const auto play = [&, value = 1](uint64_t, uint64_t) mutable {
    Set("z", 0, ++value);
    TrimAll();
  };
  ASSERT_OK_AND_ASSIGN(const backup::CreateReport report,
                       backup::Create(*universe, repository.path(), {.progress = play}));
  EXPECT_EQ(report.manifest.revision, then);
  EXPECT_EQ(MarkOf(Read(Address::Column("z", {0, 0}))), 1);
  CollectGarbage();
  EXPECT_EQ(CountKeys(kVersionSpace), 0);
}

}  // namespace

}  // namespace worldkeep
