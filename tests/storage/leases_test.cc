
#include <future>

#include "tests/storage/conformance.h"

namespace worldkeep {
namespace {

constexpr Uuid kPlayer{1, 1};

// Remembers the first thing that it is told.
template <class T>
class Heard {
 public:
  std::function<void(const T&)> listener() {
    return [this](const T& value) { std::call_once(once_, [&] { promise_.set_value(value); }); };
  }
  T Get() { return promise_.get_future().get(); }

 private:
  std::once_flag once_;
  std::promise<T> promise_;
};

Changes Walk(double x, Revision read) {
  const Holder player(Schema::Default().types().transform({{x, 0, 0}, {}}));
  return Changes().PutPlayer(kPlayer, player, read);
}

double XOf(const Holder<EntityStore>& player) { return player.Get<Transform>()->position.x; }

TEST_P(Conformance, FencedClaimedDataTakesWritesFromItsClaimantAlone) {
  const auto first = storage->OpenLease();
  const auto second = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(auto claimed, first->ClaimColumn("w", {0, 0}).Get());
  EXPECT_FALSE(claimed.holder);
  const auto generate = [](int16_t height) {
    return Changes().PutColumn("w", {0, 0}, ColumnOfHeight(height), {});
  };
  EXPECT_FAILS(second->ClaimColumn("w", {0, 0}).Get(), Code::kAborted, "column 0,0: is claimed by");
  EXPECT_FAILS(second->Commit(generate(9)).Get(), Code::kAborted, "is claimed by");
  EXPECT_FAILS(storage->Commit(generate(9)).Get(), Code::kAborted, "is claimed by");
  EXPECT_FAILS(storage->DeleteWorld("w").Get(), Code::kAborted, "has columns claimed");
  EXPECT_FAILS(second->ClaimWorld("w").Get(), Code::kAborted, "has columns claimed");
  EXPECT_FAILS(first->ClaimColumn("typo", {}).Get(), Code::kFailedPrecondition, "no world");

  for (int16_t height = 1; height < 20; ++height) first->Commit(generate(height));
  claimed.claim = {};
  ASSERT_OK_AND_ASSIGN(claimed, second->ClaimColumn("w", {0, 0}, {ClaimMode::kWait}).Get());
  EXPECT_EQ(claimed.holder->Get<BlockChunk>()->heights[0], 19);
  EXPECT_EQ(Load({0, 0})->Get<BlockChunk>()->heights[0], 19);
}

TEST_P(Conformance, FencedAWorldsClaimCoversItsColumnsAndResources) {
  auto owner = storage->OpenLease();
  const auto other = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(const Claim claim, owner->ClaimWorld("w").Get());
  Changes changes;
  changes.PutResource(Address::WorldResource("w", "a.json"), Document(), {});
  EXPECT_FAILS(storage->Commit(changes).Get(), Code::kAborted, "its world is claimed");
  ASSERT_OK(owner->Commit(changes.PutColumn("w", {5, 5}, {}, {})).Get());
  EXPECT_FAILS(other->ClaimColumn("w", {9, 9}).Get(), Code::kAborted, "its world is claimed");
  auto waiting = other->ClaimColumn("w", {5, 5}, {ClaimMode::kWait});
  owner.reset();
  EXPECT_TRUE(waiting.Get()->holder);
}

TEST_P(Conformance, AHolderThatIsAskedHandsOverWithItsLastSaveToTheFirstInLine) {
  Heard<std::string> asked;
  const auto holder = storage->OpenLease();
  const auto asker = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(
      const auto claimed,
      holder->ClaimPlayer(kPlayer, kDefaultGroup, {.on_asked = asked.listener()}).Get());
  auto next = asker->ClaimPlayer(kPlayer, kDefaultGroup, {ClaimMode::kAsk});
  asked.Get();
  EXPECT_FALSE(next.ready());
  ASSERT_OK(holder->Commit(Walk(7, {}).Release(claimed.claim)).Get());
  EXPECT_EQ(holder->ClaimPlayer(kPlayer).Get().status().code(), Code::kAborted);
  EXPECT_EQ(XOf(*next.Get()->holder), 7);
}

TEST_P(Conformance, ALeaseFinishesItsCommitsAsItEnds) {
  Future<Revision> saved = storage->OpenLease()->Commit(Walk(4, {}));
  ASSERT_OK(saved.Get());
}

TEST_P(Conformance, ACancelledWaitLeavesTheLine) {
  const auto holder = storage->OpenLease();
  const auto quitter = storage->OpenLease();
  const auto last = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(auto claimed, holder->ClaimPlayer(kPlayer).Get());
  std::promise<void> in_line;
  auto given_up = quitter->ClaimPlayer(kPlayer, kDefaultGroup,
                                       {ClaimMode::kWait, [&] { in_line.set_value(); }});
  in_line.get_future().wait();
  auto patient = last->ClaimPlayer(kPlayer, kDefaultGroup, {ClaimMode::kWait});
  given_up.Cancel();
  EXPECT_EQ(given_up.Get().status().code(), Code::kCancelled);
  claimed = {};
  ASSERT_OK(patient.Get());
}

TEST_P(Conformance, FencedASlowSaveAfterATakeoverIsRefusedAndItsGameIsTold) {
  Heard<absl::Status> lost;
  const auto slow = storage->OpenLease();
  auto taker = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(
      const auto claimed,
      slow->ClaimPlayer(kPlayer, kDefaultGroup, {.on_lost = lost.listener()}).Get());
  ASSERT_OK(taker->ClaimPlayer(kPlayer, kDefaultGroup, {ClaimMode::kForce}).Get());
  taker.reset();
  EXPECT_FAILS(lost.Get(), Code::kAborted, "the claim is lost");
  EXPECT_FAILS(slow->Commit(Walk(1, {})).Get(), Code::kAborted, "not claimed by this lease");
}

TEST_P(Conformance, AfterItsLeaseEndsAGameKeepsWhatNobodyTouchedAndLosesTheRest) {
  ReopenWithRecords();
  Heard<absl::Status> lost;
  const auto lease = storage->OpenLease();
  // The lease's thread is held up, as if its process were paused.
  std::promise<void> paused;
  std::promise<void> resume;
  const auto pause = [&, once = std::make_shared<std::once_flag>()](const std::string&) {
    std::call_once(*once, [&] {
      paused.set_value();
      resume.get_future().wait();
    });
  };
  ASSERT_OK_AND_ASSIGN(const auto player, lease->ClaimPlayer(kPlayer).Get());
  ASSERT_OK_AND_ASSIGN(
      const auto column,
      lease->ClaimColumn("w", {}, {.on_asked = pause, .on_lost = lost.listener()}).Get());
  ASSERT_OK(lease->Commit(Walk(1, {})).Get());
  const LeaseId id = records->ListClaims({})->leases.at(0).id;
  auto other = storage->OpenLease();
  auto taken = other->ClaimColumn("w", {}, {ClaimMode::kAsk});
  paused.get_future().wait();
  ASSERT_OK(records->Revoke({.leases = {id}}));
  ASSERT_OK(
      other->Commit(Changes().PutColumn("w", {}, ColumnOfHeight(5), {}).Release(taken.Get()->claim))
          .Get());
  resume.set_value();

  ASSERT_OK(lease->Commit(Walk(2, {})).Get());
  EXPECT_FAILS(lost.Get(), Code::kAborted, "claimed or changed since");
  EXPECT_EQ(
      lease->Commit(Changes().PutColumn("w", {}, ColumnOfHeight(1), {})).Get().status().code(),
      Code::kAborted);
  EXPECT_FAILS(other->ClaimPlayer(kPlayer).Get(), Code::kAborted, "is claimed by \"game\"");
  EXPECT_EQ(
      other->ClaimColumn("w", {}, {ClaimMode::kWait}).Get()->holder->Get<BlockChunk>()->heights[0],
      5);
}

TEST_P(ServiceConformance, ARestartOfTheServiceCostsNeitherClaimsNorPlacesInLineNorChanges) {
  const auto holder = storage->OpenLease();
  const auto waiter = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(auto claimed, holder->ClaimPlayer(kPlayer).Get());
  std::promise<void> in_line;
  auto next =
      waiter->ClaimPlayer(kPlayer, kDefaultGroup, {ClaimMode::kWait, [&] { in_line.set_value(); }});
  in_line.get_future().wait();
  service->child->Pause();
  Future<Revision> unsaved = holder->Commit(Walk(3, {}));
  RestartService();
  EXPECT_FAILS(storage->Commit(Walk(9, {})).Get(), Code::kAborted, "is claimed by");
  ASSERT_OK(unsaved.Get());
  claimed = {};
  EXPECT_EQ(XOf(*next.Get()->holder), 3);
}

TEST_P(Conformance, AGameForksAWorldForAsLongAsItsLeaseAndReadsThePast) {
  ASSERT_OK_AND_ASSIGN(const Revision first, Put({0, 0}, ColumnOfHeight(1)));
  auto lease = storage->OpenLease();
  ASSERT_OK(lease->ForkWorld("w", "dungeon").Get());
  ASSERT_OK(storage->ForkWorld("w", "lasting").Get());
  ASSERT_OK(Put({0, 0}, ColumnOfHeight(2), first));
  ASSERT_OK_AND_ASSIGN(const Revision then, storage->Resolve(std::to_string(first.number)).Get());
  EXPECT_EQ(storage->LoadColumn("w", {0, 0}, then).Get()->Get<BlockChunk>()->heights[0], 1);
  EXPECT_EQ(storage->LoadColumn("dungeon", {0, 0}).Get()->Get<BlockChunk>()->heights[0], 1);
  lease.reset();
  EXPECT_THAT(*storage->ListWorlds().Get(), testing::ElementsAre("lasting", "w"));
}

}  // namespace
}  // namespace worldkeep
