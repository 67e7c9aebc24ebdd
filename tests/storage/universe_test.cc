#include <future>

#include "records/packing.h"
#include "storage/maintenance/repair_copy.h"
#include "storage/streams/ticking_cells.h"
#include "tests/storage/universe_fixture.h"
#include "world/new_storage.h"
#include "worldkeep/codecs/capnp.h"

namespace worldkeep {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr RecordId kSection{RecordKind::kSection, 1};

TEST_F(UniverseTest, IntactAChangedByteIsDataLossAndSavingAgainRepairsIt) {
  std::string value = Raw(RecordKey(KeyOf(1), kSection));
  value[value.size() / 2] ^= 1;
  Tamper(RecordKey(KeyOf(1), kSection), value);
  ExpectOnlyTheMiddleColumnLost("record section 1: its checksum does not match");
  ASSERT_OK(Put(1, Sample(1), universe->LoadOne(At(1))->revision));
  ASSERT_OK(universe->LoadOne(At(1))->Unpack());
}

TEST_F(UniverseTest, IntactAWholeRecordUnderAnotherKeyIsDataLoss) {
  Tamper(RecordKey(KeyOf(1), kSection), Raw(RecordKey(KeyOf(2), kSection)));
  ExpectOnlyTheMiddleColumnLost("record section 1: its checksum does not match");
}

TEST_F(UniverseTest, IntactAMissingRecordIsDataLossAndNotAir) {
  Tamper(RecordKey(KeyOf(1), kSection), std::nullopt);
  ExpectOnlyTheMiddleColumnLost("record section 1: is missing");
}

TEST_F(UniverseTest, IntactAMissingHeadIsDataLossAndNothingIsGeneratedOverIt) {
  Tamper(HeadKey(KeyOf(1)), std::nullopt);
  ExpectOnlyTheMiddleColumnLost("head: is missing");
  EXPECT_FAILS(Put(1, {}, {}), Code::kDataLoss, "head");
}

TEST_F(UniverseTest, IntactAnOlderRecordThatComesBackIsDataLoss) {
  const std::string old = Raw(RecordKey(KeyOf(1), kSection));
  ASSERT_OK(Put(1, Sample(9), {77, 4}));
  Tamper(RecordKey(KeyOf(1), kSection), old);
  ExpectOnlyTheMiddleColumnLost("record section 1: is of revision 3, not 5");
}

TEST_F(UniverseTest, IntactALengthThatLiesIsDataLoss) {
  Tamper(RecordKey(KeyOf(1), kSection),
         Seal(RecordKey(KeyOf(1), kSection), 3, "\xf0\xff\xff\xff\x7f").value);
  ExpectOnlyTheMiddleColumnLost("record section 1: not a Cap'n Proto record");
}

TEST_F(UniverseTest, IntactAListingGoesOnPastUnreadableHeadsAndNamesWhatItCannotPass) {
  engine->before_read = [](std::string_view key) {
    return key == HeadKey(KeyOf(1)) ? absl::DataLossError("bad block") : absl::OkStatus();
  };
  ASSERT_OK_AND_ASSIGN(const Listing listing, universe->List({ObjectKind::kColumn, "w"}));
  std::vector<int> damaged(listing.objects.size());
  std::ranges::transform(listing.objects, damaged.begin(), &ListedObject::damaged);
  EXPECT_THAT(damaged, ElementsAre(false, true, false));
  EXPECT_THAT(listing.gaps, IsEmpty());
  engine->before_read = [](auto) { return absl::DataLossError("bad block"); };
  EXPECT_THAT(universe->List({ObjectKind::kColumn, "w"})->gaps,
              ElementsAre("world \"w\": the listing ends early: bad block"));
}

TEST_F(UniverseTest, TheJournalNamesWhoChangedWhichRecordsAndOnlyThoseAreStored) {
  auto column = Sample(1);
  column.Get<ChunkColumn>()->sections.at(1).Get<BlockSection>()->blocks.Set(0, "Rock_Ice");
  const std::string untouched = Raw(RecordKey(KeyOf(1), {RecordKind::kSection, 0}));
  EXPECT_EQ(Put(1, column, {77, 3}).value(), (Revision{77, 5}));
  const JournalEntry entry = Journal(5);
  EXPECT_EQ(entry.author, "builder");
  EXPECT_EQ(UnixMicros(entry.time), 5'000'000);
  ASSERT_EQ(entry.changes.size(), 1);
  EXPECT_EQ(entry.changes[0].object_key, KeyOf(1));
  EXPECT_EQ(entry.changes[0].record_suffixes, RecordSuffix(kSection));
  EXPECT_EQ(Raw(RecordKey(KeyOf(1), {RecordKind::kSection, 0})), untouched);
  EXPECT_THAT(Journal(1).owners, ElementsAre(OwnerId{1}));
}

TEST_F(UniverseTest, TheSameContentInAnotherPackingIsNoChange) {
  std::vector<Record> records = universe->LoadOne(At(1))->records;
  for (Record& record : records) {
    record.payload = ToCapnp(FromCapnp(record.payload, VoxelPacker()).value()).value();
  }
  ASSERT_NE(records, universe->LoadOne(At(1))->records);
  EXPECT_EQ(universe->Commit({"", {{At(1), {77, 4}, records}}})->number, 4);
}

TEST_F(UniverseTest, DeletingLeavesNoKeysBehind) {
  const int before = CountKeys(kRecordSpace);
  const int own =
      static_cast<int>(universe->LoadOne(At(1))->records.size()) - 1;  // less the layout
  ASSERT_OK(universe->Commit({"", {{At(1), {77, 4}, {}}}}));
  EXPECT_EQ(CountKeys(kRecordSpace), before - own);
  // A collection that fails is finished after the next opening.
  ASSERT_OK(universe->DeleteWorld("w", "", false));
  Pass(HistoryLimits().age);
  engine->before_read = [](auto) { return absl::UnavailableError("not now"); };
  EXPECT_FAILS(universe->CollectGarbage(), Code::kUnavailable, "not now");
  Reopen();
  CollectGarbage();
  EXPECT_EQ(CountKeys(kVersionSpace) + CountKeys(kRetentionSpace), 0);
  EXPECT_EQ(CountKeys(kRecordSpace) + CountKeys(kHeadSpace) + CountKeys(kOwnerSpace), 0);
}

TEST_F(UniverseTest, WhatAnImportHasNotReachedIsNotAbsent) {
  ASSERT_OK(universe->MarkWorld("w", true, ""));
  Reopen();
  ASSERT_OK(universe->LoadOne(At(0))->status);
  EXPECT_FAILS(universe->LoadOne(At(9))->status, Code::kUnavailable,
               "import or restore has not finished");
  // To an edit and to the ticking stream it is.
  EXPECT_FAILS(universe->Commit({"", {{At(9), {}, {}, {}, ColumnEdit()}}}), Code::kAborted,
               "nothing to edit");
  ASSERT_OK(ReadTickingCells(*universe->feed().state(), At(9), false).status);
}

TEST_F(UniverseTest, RefusesMoreRecordsThanTheLimitAndARepeatedObject) {
  CommitRequest request;
  for (int x = 0; x <= 10'000; ++x) request.writes.push_back({At(x + 10), {}, {}});
  EXPECT_FAILS(universe->Commit(request), Code::kInvalidArgument, "limit of 10000");
  request.writes.pop_back();
  ASSERT_OK(universe->Commit(request));
  request.writes.back() = request.writes.front();
  EXPECT_FAILS(universe->Commit(request), Code::kInvalidArgument, "twice");
}

TEST_F(UniverseTest, FlushReportsACommitThatFoundTheQueueFull) {
  std::promise<void> answer;
  engine->before_read = [disk = answer.get_future().share()](auto) {
    disk.wait();
    return absl::OkStatus();
  };
  const auto storage = NewWorldStorage(universe, Schema::Default(), "");
  storage->Commit(Changes().PutColumn("w", {7, 0}, {}, {}));
  for (int i = 0; i < 4100; ++i) storage->Commit({});
  auto flush = storage->Flush();
  answer.set_value();
  EXPECT_FAILS(flush.Get(), Code::kResourceExhausted, "4096 waiting commits");
}

TEST_F(UniverseTest, NoCallWaitsForADiskThatDoesNotAnswer) {
  std::promise<void> answer;
  engine->before_read = [disk = answer.get_future().share()](auto) {
    disk.wait();
    return absl::OkStatus();
  };
  const auto storage = NewWorldStorage(universe, Schema::Default(), "");
  auto load = storage->LoadColumn("w", {0, 0});
  auto commit = storage->Commit(Changes().PutColumn("w", {7, 0}, {}, {}));
  auto withdrawn = storage->Commit(Changes().PutColumn("w", {8, 0}, {}, {}));
  withdrawn.Cancel();
  EXPECT_FALSE(load.ready() || commit.ready());
  answer.set_value();
  ASSERT_OK(load.Get());
  ASSERT_OK(commit.Get());
  EXPECT_FAILS(withdrawn.Get(), Code::kCancelled, "");
  EXPECT_FAILS(storage->LoadColumn("w", {8, 0}).Get(), Code::kNotFound, "");
}

TEST_F(UniverseTest, IntactAForksLostHeadNeverLetsTheParentShowThrough) {
  ASSERT_OK(universe->ForkWorld({"w", "fork"}));
  const Address address = Address::Column("fork", {1, 0});
  ASSERT_OK(universe->Commit({"", {{address, universe->LoadOne(address)->revision, {}}}}));
  const std::string head = HeadKey(ObjectKey(address, OwnerId{2}));
  Tamper(head, std::nullopt);
  ASSERT_OK(engine->Write(
      RepairCopy(*universe->feed().state(), *engine->NewSnapshot(), {{head, head + '\0'}})
          .value()));
  Reopen();
  EXPECT_FAILS(universe->LoadOne(address)->status, Code::kDataLoss, "head");
}

}  // namespace
}  // namespace worldkeep
