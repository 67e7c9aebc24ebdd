// Commits and leases where the test has to control the order of events, the disk or the clock.
#include <thread>

#include "storage/view_cursor.h"
#include "tests/storage/universe_fixture.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;

class Commits : public UniverseTest {
 protected:
  Revision Now() { return universe->Describe()->revision; }

  CommitRequest SetBlock(int x, const std::string& block, Revision read, LeaseId lease = {},
                         uint64_t sequence = 0) {
    const ColumnEdit edit{.cells = {{.position = {x * 32, 1, 0}, .block = block, .ticking = true}}};
    return {"builder", {{At(x), read, {}, {}, edit}}, Uuid::Random(), lease, sequence};
  }

  absl::StatusOr<Revision> Claim(LeaseId lease, int x, ClaimMode mode = ClaimMode::kTry) {
    return universe->Claim({lease, {At(x)}, mode}, {},
                           [](const StoredObject& each) { return each.status; });
  }

  // The first update of a ticking stream.
  TickingUpdate Resume(Revision from) {
    TickingUpdate first;
    universe
        ->WatchTicking({.world = "w", .resume = from}, {},
                       [&](TickingUpdate update) {
                         first = std::move(update);
                         return absl::CancelledError();
                       })
        .IgnoreError();
    return first;
  }
};

TEST_F(Commits, ThoseThatWaitTogetherShareASyncAndSeeEachOther) {
  constexpr int kWriters = 12;
  std::atomic<int> arrived = 0;
  engine->before_read = [&](std::string_view key) {
    if (key.starts_with(kRequestSpace)) ++arrived;
    return absl::OkStatus();
  };
  // Each looks for its request id as it comes in, and the first once more before it writes.
  engine->before_write = [&](const Batch&) {
    while (arrived <= kWriters) std::this_thread::yield();
    return absl::OkStatus();
  };
  const uint64_t syncs = universe->syncs();
  const uint64_t before = Now().number;
  std::atomic<int> created = 0;
  {
    std::vector<std::jthread> writers(kWriters);
    for (int i = 0; i < kWriters; ++i) {
      const Write write{
          Address::Player({1, i / 2U}, "new"), {}, *PackObject(ObjectKind::kPlayer, Document())};
      writers[i] = std::jthread([&, write] {
        created += universe->Commit({"", {write}, Uuid::Random()}).ok();
      });
    }
  }
  EXPECT_EQ(created, kWriters / 2);
  EXPECT_EQ(Now().number, before + kWriters / 2);
  EXPECT_LT(universe->syncs() - syncs, kWriters / 2);
  EXPECT_EQ(universe->Describe()->groups.size(), 1);
}

TEST_F(Commits, OnceAfterAFailedSyncSendingAgainSettlesItAndNoRevisionIsUsedTwice) {
  const Revision before = Now();
  const CommitRequest doubtful = SetBlock(0, "First", before);
  engine->after_write = [](const Batch&) { return absl::UnavailableError("sync failed"); };
  EXPECT_FAILS(universe->Commit(doubtful), Code::kUnavailable, "may not have been stored");
  EXPECT_EQ(Now(), before);
  engine->after_write = [](const Batch&) { return absl::OkStatus(); };
  EXPECT_EQ(universe->Commit(SetBlock(1, "Second", before))->number, before.number + 2);
  EXPECT_EQ(universe->Commit(doubtful)->number, before.number + 1);
  Reopen();
  EXPECT_EQ(Journal(before.number + 1).request_id, doubtful.id);
}

TEST_F(Commits, FencedTwoWritesOfOneOwnerNeverApplyOutOfOrderEvenAcrossARestart) {
  ASSERT_OK_AND_ASSIGN(const LeaseId lease, universe->OpenLease({"game"}, {}));
  ASSERT_OK_AND_ASSIGN(const Revision claimed, Claim(lease, 0));
  ASSERT_OK(universe->Commit(SetBlock(0, "A", claimed, lease, 1)));
  ASSERT_OK(universe->Commit(SetBlock(0, "C", claimed, lease, 3)));
  Reopen();
  EXPECT_FAILS(universe->Commit(SetBlock(0, "B", claimed, lease, 2)), Code::kAborted,
               "out of order");
  const CommitRequest no_change = SetBlock(0, "C", claimed, lease, 4);
  ASSERT_OK_AND_ASSIGN(const Revision answer, universe->Commit(no_change));
  ASSERT_OK(universe->Commit(SetBlock(1, "Other", answer)));
  Reopen();
  EXPECT_EQ(*universe->Commit(no_change), answer);
}

TEST_F(Commits, FencedAWriteFromAnEarlierClaimOfTheSameLeaseIsRefused) {
  ASSERT_OK_AND_ASSIGN(const LeaseId lease, universe->OpenLease({"game"}, {}));
  ASSERT_OK_AND_ASSIGN(const Revision claimed, Claim(lease, 0));
  EXPECT_EQ(*universe->Revoke({{At(0), At(1)}}), 1);
  Reopen();
  EXPECT_THAT(universe->RenewLease(lease, 0, {})->lost, testing::ElementsAre(At(0)));
  ASSERT_OK(universe->Commit(SetBlock(0, "Admin", claimed)));
  ASSERT_OK(Claim(lease, 0));
  EXPECT_FAILS(universe->Commit(SetBlock(0, "Delayed", claimed, lease, 1)), Code::kAborted,
               "changed at");
}

TEST_F(Commits, FencedALeaseExpiresUnaidedUnlessItIsRenewedAndLeavesNoKeys) {
  ASSERT_OK_AND_ASSIGN(const LeaseId dead, universe->OpenLease({"dead", 1s}, {}));
  ASSERT_OK_AND_ASSIGN(const LeaseId alive, universe->OpenLease({"alive", 1s}, {}));
  ASSERT_OK_AND_ASSIGN(const Revision claimed, Claim(dead, 0));
  EXPECT_FAILS(Claim(alive, 0, ClaimMode::kWait), Code::kAborted, "is claimed by \"dead\"");
  ASSERT_OK(universe->Expire(900ms));
  EXPECT_TRUE(universe->RenewLease(alive, 0, {})->empty());
  ASSERT_OK(universe->Expire(200ms));
  EXPECT_THAT(universe->RenewLease(alive, 0, {})->available, testing::ElementsAre(At(0)));
  EXPECT_FAILS(universe->Commit(SetBlock(0, "Late", claimed, dead, 1)), Code::kAborted,
               "has ended");
  ASSERT_OK(Claim(alive, 0));
  ASSERT_OK(universe->CloseLease(alive));
  Reopen();
  EXPECT_EQ(universe->leases().Count(), std::pair(size_t{0}, size_t{0}));
}

TEST_F(Commits, AHolderIsNeverBehindThoseWhoWaitForItAndAPlaceInLineCanBeRevoked) {
  ASSERT_OK_AND_ASSIGN(const LeaseId holder, universe->OpenLease({"holder"}, {}));
  ASSERT_OK_AND_ASSIGN(const LeaseId waiter, universe->OpenLease({"waiter"}, {}));
  ASSERT_OK(universe->StartClaim({holder, {Address::World("w")}}));
  EXPECT_FAILS(Claim(waiter, 0, ClaimMode::kWait), Code::kAborted, "its world is claimed");
  ASSERT_OK(Claim(holder, 0));
  ASSERT_OK(universe->Commit({"", {}, {}, holder, 1, {Address::World("w"), At(0)}}));
  EXPECT_FAILS(Claim(holder, 0), Code::kAborted, "is awaited by \"waiter\"");
  EXPECT_EQ(universe->ListClaims({})->claims.at(0).lease, waiter);
  EXPECT_EQ(*universe->Revoke({{At(0)}}), 1);
  ASSERT_OK(Claim(holder, 0));
}

TEST_F(Commits, TheJournalIsTrimmedByAgeAndSizeButNeverWithinTheWindowOfOnce) {
  ASSERT_OK(universe->LimitHistory({1h, 20'000}));
  Reopen();
  const auto journal = [&] { return universe->feed().state()->universe; };
  const CommitRequest early = SetBlock(0, "Early", Now());
  ASSERT_OK_AND_ASSIGN(const Revision first, universe->Commit(early));
  for (int i = 0; i < 20; ++i) ASSERT_OK(universe->Commit(SetBlock(1, std::to_string(i), Now())));
  now += 9min;
  CollectGarbage();
  EXPECT_EQ(*universe->Commit(early), first);
  now += 2min;
  CollectGarbage();
  EXPECT_THAT(journal().history_bytes, testing::AllOf(testing::Gt(10'000), testing::Le(20'000)));
  EXPECT_FAILS(universe->Commit(early), Code::kAborted, "changed at");
  now += 1h;
  CollectGarbage();
  Reopen();
  EXPECT_EQ(std::pair(journal().trimmed_to, journal().history_bytes),
            std::pair(Now().number, uint64_t{0}));
}

TEST_F(Commits, GapFreeATickingStreamResumesUpToTheEdgeOfTheJournalAndSaysWhenItCannot) {
  const Revision gone = Now();
  ASSERT_OK_AND_ASSIGN(const Revision edge, universe->Commit(SetBlock(0, "A", gone)));
  Pass(HistoryLimits().age);
  ASSERT_OK(universe->Commit({"", {{At(1), edge, {}}}}));
  CollectGarbage();
  const TickingUpdate resumed = Resume(edge);
  EXPECT_FALSE(resumed.afresh);
  ASSERT_EQ(resumed.columns.size(), 1);
  EXPECT_TRUE(resumed.columns[0].position.x == 1 && resumed.columns[0].whole &&
              resumed.columns[0].started.empty());
  EXPECT_EQ(resumed.mark, Now());
  for (const Revision from :
       {gone, Revision{edge.epoch + 1, edge.number}, Revision{edge.epoch, 99}}) {
    EXPECT_TRUE(Resume(from).afresh);
  }
}

TEST_F(Commits, BoundedAViewThatMovesOnDropsItsQueuedLoadsAndOneThatIsBehindGetsEachColumnOnce) {
  ViewCursor cursor(universe->feed(), [] {});
  const auto next = [&cursor] { return cursor.Next().value().value(); };
  cursor.Move({"w", {{{}, 64}}});
  const ViewBatch first = next();
  EXPECT_GT(first.mark->pending, 16'000);
  cursor.Move({"w", {{{}, 0}}});
  const ViewBatch second = next();
  EXPECT_EQ(std::tuple(second.columns.size(), second.unloaded.size(), second.mark->pending),
            std::tuple(0, first.columns.size() - 1, 0));
  EXPECT_FALSE(cursor.Next().value());

  for (int i = 0; i < 30; ++i) ASSERT_OK(universe->Commit(SetBlock(0, std::to_string(i), Now())));
  const ViewBatch caught_up = next();
  EXPECT_EQ(caught_up.columns.size(), 1);
  EXPECT_EQ(caught_up.mark->revision, Now());
}

TEST_F(Commits, AThousandLoadsOfOneColumnReadItsRecordsOnce) {
  Reopen();
  std::vector<std::string> read;
  engine->before_read = [&read](std::string_view key) {
    read.emplace_back(key);
    return absl::OkStatus();
  };
  ASSERT_OK(universe->LoadOne(At(1))->status);
  EXPECT_THAT(read, testing::Contains(testing::StartsWith(std::string(kRecordSpace))));
  read.clear();
  for (int i = 0; i < 1000; ++i) ASSERT_OK(universe->LoadOne(At(1))->status);
  EXPECT_EQ(read, std::vector(1000, HeadKey(KeyOf(1))));
}

}  // namespace
}  // namespace worldkeep
