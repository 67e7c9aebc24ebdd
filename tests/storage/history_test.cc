
#include "records/when.h"
#include "storage/view_cursor.h"
#include "tests/storage/history_fixture.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class History : public HistoryTest {
 protected:
  absl::StatusOr<uint64_t> Resolve(std::chrono::seconds time, const Scope& subject = {}) {
    WK_ASSIGN_OR_RETURN(const Point point, universe->Resolve({WallTime(time), subject}));
    return point.revision.number;
  }

  Job BeginImport() {
    return universe
        ->BeginJob({{Uuid::Random()}, {JobKind::kImport}, "builder", {"w"}, {kDefaultGroup}})
        .value();
  }
  uint64_t EndImport(Job job, std::chrono::seconds dated) {
    job.state = JobState::kDone;
    job.time = WallTime(dated);
    return universe->EndJob(job)->after;
  }
};

TEST(When, ReadsRevisionsAgesTimesAndNames) {
  const When evening =
      WallTime(std::chrono::sys_days(std::chrono::year(2026) / 12 / 24) + 18h + 30min);
  for (const char* text : {"2026-12-24T18:30:00Z", "2026-12-24 18:30 UTC", "2026-12-24T20:30+02:00",
                           " 2026-12-24 13:30:00.000 -0500"})
    EXPECT_EQ(ParseWhen(text).value(), evening) << text;
  for (const char* text : {"90m", "1h30m", "1.5h", "1 hour 30 minutes ago"})
    EXPECT_EQ(ParseWhen(text).value(), When(std::chrono::microseconds(90min))) << text;
  EXPECT_EQ(ParseWhen("2026").value(), When(uint64_t{2026}));
  EXPECT_EQ(ParseWhen("before-event").value(), When("before-event"));
  for (const char* text : {"2026-02-30", "24.12.2026", "2 months", "1M", "18:30", "007"})
    EXPECT_FAILS(ParseWhen(text), Code::kInvalidArgument, text);
  EXPECT_FALSE(ParseWhen(std::string(400, '9') + "s").ok());
  for (const char* name : {"2h", "now", "12", "import-3", "before-prune-9"})
    EXPECT_FAILS(CheckSnapshotName(name), Code::kInvalidArgument, name);
  EXPECT_EQ(FormatTime(std::get<WallTime>(evening) + 1us), "2026-12-24T18:30:00.001Z");
}

TEST_F(History, ASnapshotKeepsOnlyTheVersionsThatItCanRead) {
  const Revision first = Set("w", 5, 1);
  const Revision kept = Set("w", 5, 2);
  ASSERT_OK(universe->CreateSnapshot({"kept"}));
  for (int value = 3; value < 9; ++value) Set("w", 5, value);
  Set("w", 6, 1);
  Set("w", 6, 2);
  TrimAll();
  Reopen();
  EXPECT_EQ(CountKeys(kVersionSpace), 2);  // one head and one record
  EXPECT_EQ(Get("w", 5, kept).value(), 2);
  EXPECT_FAILS(Get("w", 6, kept), Code::kNotFound, "");
  EXPECT_FAILS(Get("w", 5, first), Code::kOutOfRange,
               "the oldest that is left is revision 14, of 1970-01-01T00:00:05.000Z");
  EXPECT_FAILS(Get("w", 5, {78, 14}), Code::kOutOfRange, "not one of this universe");
  EXPECT_GT(universe->DescribeHistory().pinned_bytes, 0);
  ASSERT_OK(universe->DeleteSnapshot("kept"));
  CollectGarbage();
  EXPECT_EQ(CountKeys(kVersionSpace) + universe->DescribeHistory().pinned_bytes, 0);
}

TEST_F(History, AHoldLastsWhileItIsReadAndLapsesWhenItsReaderFreezes) {
  const Revision held = Set("w", 5, 1);
  ASSERT_OK(universe->Resolve({.hold = true}));
  Set("w", 5, 2);
  TrimAll();
  for (int i = 0; i < 3; ++i) {
    ASSERT_OK(universe->Expire(kHoldTime - 1s));
    EXPECT_EQ(Get("w", 5, held).value(), 1);
  }
  ASSERT_OK(universe->Expire(kHoldTime + 1s));
  CollectGarbage();
  EXPECT_FAILS(Get("w", 5, held), Code::kOutOfRange, "oldest");
  EXPECT_EQ(CountKeys(kVersionSpace), 0);
}

TEST_F(History, ThePastCanBeReadWhileNothingCanBeWritten) {
  const Revision then = Set("w", 5, 1);
  engine->before_write = [](const Batch&) { return absl::ResourceExhaustedError("full"); };
  EXPECT_FAILS(universe->CreateWorld({"x"}, ""), Code::kResourceExhausted, "full");
  ASSERT_OK_AND_ASSIGN(const auto reader, PastReader::Open(*universe, When()));
  EXPECT_EQ(reader->point().revision, then);
  EXPECT_EQ(MarkOf(*reader->LoadOne(At(5))), 1);
}

TEST_F(History, IntactDamageToThePresentDoesNotReachThePastAndDamageToThePastIsReported) {
  const Revision then = Set("w", 5, 1);
  const Revision later = Set("w", 5, 2);
  const std::string key = RecordKey(KeyOf(5), {RecordKind::kSurface});
  Tamper(key, "garbage");
  EXPECT_FAILS(Get("w", 5), Code::kDataLoss, "checksum");
  EXPECT_EQ(Get("w", 5, then).value(), 1);
  Tamper(VersionKey(key, later.number), std::nullopt);
  EXPECT_FAILS(Get("w", 5, then), Code::kDataLoss, "record surface");
}

TEST_F(History, AListingOfThePastGoesOnFromJustAfterAColumnWithManyVersions) {
  const Revision then = Now();
  for (int value = 1; value < 9; ++value) Set("w", 1, value);
  ASSERT_OK_AND_ASSIGN(const Listing rest,
                       universe->ListAsOf(then, {.owner = "w", .page = ListingKey(At(1)) + '\0'}));
  ASSERT_EQ(rest.objects.size(), 1);
  EXPECT_EQ(rest.objects.front().address, At(2));
}

TEST_F(History, AListingOfAForkInThePastHasEachColumnOnceAcrossItsPages) {
  const auto fill = [&](const std::string& world, int step, std::optional<int> value) {
    CommitRequest request;
    for (int i = 0; i < 4500; i += step)
      request.writes.push_back(Writing(Address::Column(world, {i % 90 - 45, i / 90 + 1}),
                                       value ? std::optional(Marked(*value)) : std::nullopt));
    return universe->Commit(request).value();
  };
  fill("w", 2, 1);
  ASSERT_OK(universe->ForkWorld({"w", "f"}));
  fill("w", 1, std::nullopt);
  fill("f", 3, 2);
  const Revision then = fill("f", 5, std::nullopt);
  for (int value = 3; value < 9; ++value) fill("f", 50, value);
  for (const Area area : {Area{{-45, 1}, {44, 50}}, Area{{-33, 30}, {3, 33}}}) {
    std::set<ColumnPos> expected;
    for (int i = 0; i < 4500; ++i) {
      const ColumnPos at{i % 90 - 45, i / 90 + 1};
      if ((i % 2 == 0 || i % 3 == 0) && i % 5 != 0 && area.Contains(at)) expected.insert(at);
    }
    std::multiset<ColumnPos> listed;
    ASSERT_OK(PastReader::Open(*universe, When(then.number))
                  .value()
                  ->ListAll({ObjectKind::kColumn, "f", area}, [&](const Listing& page) {
                    for (const ListedObject& object : page.objects)
                      listed.insert(object.address.column);
                    return absl::OkStatus();
                  }));
    EXPECT_TRUE(std::ranges::equal(listed, expected)) << listed.size() << " of " << expected.size();
  }
}

TEST_F(History, ATimeIsNeverTheMiddleOfAnImportAndARestorePointHasItsSourcesDate) {
  now = 1000s;
  Job job = BeginImport();
  Set("w", 5, 1);
  now = 1010s;
  Set("w", 6, 1);
  EXPECT_EQ(Resolve(1005s).value(), 4);
  const uint64_t first = EndImport(job, 1002s);
  now = 2000s;
  job = BeginImport();
  Set("w", 5, 2);
  now = 2010s;
  Set("w", 6, 2);
  const uint64_t second = EndImport(job, 1500s);
  EXPECT_THAT((std::vector{*Resolve(1001s), *Resolve(1005s), *Resolve(1499s), *Resolve(1500s),
                           *Resolve(2005s)}),
              ElementsAre(4, first, first, second, second));

  // Once a game plays here, what it did stays the state of its time.
  now = 3000s;
  const Revision played = Set("w", 5, 3);
  now = 4000s;
  job = BeginImport();
  Set("w", 5, 4);
  EndImport(job, 2500s);
  EXPECT_EQ(Resolve(3500s, {"w"}).value(), played.number);
  EXPECT_FAILS(Resolve(1s), Code::kOutOfRange, "the oldest that is left is revision 1");
  EXPECT_FAILS(Resolve(9000s), Code::kOutOfRange, "still to come");
}

TEST_F(History, AnAbandonedImportDoesNotHideWhatIsPlayedElsewhere) {
  BeginImport();
  Set("w", 5, 1);
  now = 1000s;
  ASSERT_OK_AND_ASSIGN(const Revision played,
                       universe->Commit({"game", {Writing(Address::Player({1, 1}), Document())}}));
  EXPECT_EQ(Resolve(1000s, {.group = kDefaultGroup}).value(), played.number);
  EXPECT_EQ(Resolve(1000s, {"w"}).value(), 4);
}

TEST_F(History, IntactALostHeadIsNotAbsenceInThePastOrInAFork) {
  ASSERT_OK_AND_ASSIGN(const Revision then, universe->ForkWorld({"w", "f"}));
  Tamper(HeadKey(KeyOf(1)), std::nullopt);
  EXPECT_FAILS(Get("w", 1, then), Code::kDataLoss, "head: is missing");
  EXPECT_FAILS(Get("f", 1), Code::kDataLoss, "head: is missing");
}

TEST_F(History, ADamagedWorldThatIsDeletedDoesNotHoldUpOthers) {
  ASSERT_OK(universe->CreateWorld({"later"}, ""));
  Set("later", 0, 1);
  engine->before_read = [](std::string_view key) {
    return key == HeadKey(KeyOf(1)) ? absl::DataLossError("bad block") : absl::OkStatus();
  };
  for (const char* world : {"w", "later"}) ASSERT_OK(universe->DeleteWorld(world, "", false));
  TrimAll();
  EXPECT_EQ(CountKeys(kOwnerSpace), 1);
}

TEST_F(History, ATemporaryForkWhoseTimeRanOutIsGoneOnOpeningWithItsJob) {
  ASSERT_OK(universe->ForkWorld({.from = "w", .name = "try", .lifetime = 1h}));
  ASSERT_OK(universe->BeginJob({{Uuid::Random()}, {JobKind::kPrune}, "", {"try"}}));
  now += 1h;
  Reopen();
  EXPECT_EQ(universe->Describe()->worlds.size(), 1);
  EXPECT_EQ(universe->ListJobs().size() + CountKeys(kPinSpace), 0);
}

TEST_F(History, FencedARevisionOfAnotherWorldOfTheSameNameIsNeverTakenForCurrent) {
  Set("w", 5, 1);
  ASSERT_OK(universe->CreateWorld({"arena"}, ""));
  const Revision read = Set("arena", 5, 2);
  ASSERT_OK(universe->DeleteWorld("arena", "", false));
  ASSERT_OK(universe->ForkWorld({"w", "arena"}));
  Write stale = Writing(Address::Column("arena", {5, 0}), Marked(3));
  stale.read = read;
  EXPECT_FAILS(universe->Commit({"", {stale}}), Code::kAborted, "changed at");
  ViewCursor view(universe->feed(), [] {});
  view.Move({"arena", {{{5, 0}, 0}}, {{{5, 0}, read}}});
  EXPECT_EQ(MarkOf(view.Next().value().value().columns.at(0).object), 1);
}

TEST_F(History, AForkStoresOnlyWhatItChangesAndHasAUuidOfItsOwn) {
  const Document config = {{"UUID", Uuid{1, 2}}, {"Seed", 9}};
  Set(Address::WorldResource("w", "config.json"), config);
  Set("w", 5, 11);
  const int records = CountKeys(kRecordSpace);
  ASSERT_OK(universe->ForkWorld({"w", "f"}));
  Set("f", 5, 12);
  EXPECT_EQ(CountKeys(kRecordSpace), records + 2);
  EXPECT_EQ(Content(Address::WorldResource("w", "config.json")), config);
  const Document forked = Content(Address::WorldResource("f", "config.json"));
  EXPECT_NE(*forked.Get<Uuid>("UUID"), (Uuid{1, 2}));
  EXPECT_EQ(*forked.Get<int32_t>("Seed"), 9);
}

TEST_F(History, AForkThatFailsLeavesNothingOfItsParentToTheNextFork) {
  ASSERT_OK(universe->CreateWorld({"other"}, ""));
  const auto config = [&](const std::string& world) {
    return Writing(Address::WorldResource(world, "config.json"),
                   Document{{"UUID", Uuid{1, 2}}, {"Of", world}});
  };
  // In one commit, so that the two have the same revision.
  ASSERT_OK(universe->Commit({"", {config("w"), config("other")}}));
  const Address instance = Address::WorldResource("w", "instance.bson");
  Set(instance, Document());
  Tamper(HeadKey(ObjectKey(instance, OwnerId{1})), "garbage");
  EXPECT_FAILS(universe->ForkWorld({"w", "f"}), Code::kDataLoss, "instance.bson");

  ASSERT_OK(universe->ForkWorld({"other", "f"}));
  EXPECT_EQ(*Content(Address::WorldResource("f", "config.json")).Get<std::string>("Of"), "other");
}

TEST_F(History, ATemporaryForkMayEndWhileItsHistoryIsBeingForgotten) {
  ASSERT_OK(universe->ForkWorld({.from = "w", .name = "try", .lifetime = 1h}));
  // More versions than a few rounds of garbage collection look at.
  for (const int value : {1, 2}) {
    CommitRequest request;
    for (int x = 10; x < 2500; ++x) request.writes.push_back(Writing(At(x), Marked(value)));
    ASSERT_OK(universe->Commit(request));
  }
  // As a salvage leaves every world when a part of history is damaged.
  Owner world = *universe->feed().state()->catalog->Find(true, "try");
  world.floor = Now().number;
  Tamper(OwnerKey(world.id), world.Encode().value);

  ASSERT_OK(universe->DiscardWorld("try", ""));
  CollectGarbage();
  EXPECT_EQ(CountKeys(kOwnerSpace), 1);
}

TEST_F(History, ATemporaryForkEndsWithItsLeaseOrItsAgeAndLeavesNothing) {
  const int keys = CountKeys(kRecordSpace) + CountKeys(kHeadSpace);
  ASSERT_OK_AND_ASSIGN(const LeaseId lease, universe->OpenLease({"game", 1s}, {}));
  ASSERT_OK_AND_ASSIGN(const LeaseId other, universe->OpenLease({"other", 600s}, {}));
  ASSERT_OK(universe->ForkWorld({.from = "w", .name = "leased", .lease = lease}));
  ASSERT_OK(universe->ForkWorld({.from = "w", .name = "aged", .lifetime = 1h}));
  ASSERT_OK(universe->CreateSnapshot({"s"}));
  const Revision then = Set("aged", 0, 1);
  Set("aged", 0, 2);
  EXPECT_EQ(CountKeys(kVersionSpace), 0);
  EXPECT_FAILS(Get("aged", 0, then), Code::kFailedPrecondition, "no world");
  ASSERT_OK(universe->StartClaim({other, {Address::Column("aged", {0, 0})}}));
  ASSERT_OK(universe->Expire(2s));
  EXPECT_FAILS(Get("leased", 0), Code::kFailedPrecondition, "no world");
  EXPECT_EQ(Get("aged", 0).value(), 2);
  now += 1h;
  ASSERT_OK(universe->Expire(1s));
  EXPECT_EQ(universe->RenewLease(other, 0, {})->lost.size(), 1);
  CollectGarbage();
  EXPECT_EQ(std::pair(CountKeys(kRecordSpace) + CountKeys(kHeadSpace), CountKeys(kOwnerSpace)),
            std::pair(keys, 1));
}

TEST_F(History, ForgettingDropsOneWorldsHistoryAndSparesSnapshotsAndOtherWorlds) {
  ASSERT_OK(universe->CreateWorld({"other"}, ""));
  Set("other", 5, 1);
  const Revision kept = Set("w", 5, 1);
  ASSERT_OK(universe->CreateSnapshot({"kept"}));
  const Revision forgotten = Set("w", 5, 2);
  Set("other", 5, 2);
  ASSERT_OK(
      RunOrder({.kind = JobKind::kPrune, .scope = {"w", Area{{5, 0}, {5, 0}}}, .forget = true}));
  ASSERT_OK(universe->CreateSnapshot({"late", forgotten}));
  EXPECT_FAILS(Get("w", 5, forgotten), Code::kOutOfRange,
               "has been forgotten; the oldest that is left is revision");
  EXPECT_EQ(Get("w", 5, kept).value(), 1);
  EXPECT_EQ(Get("other", 5, forgotten).value(), 1);
}

}  // namespace

}  // namespace worldkeep
