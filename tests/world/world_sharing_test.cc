// A World beside others who use the same columns.
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

using WorldSharing = WorldTest;

TEST_F(WorldSharing, ANeighboursColumnIsALiveReplicaUntilItIsReleased) {
  const auto neighbour = World::Open(*storage, "w", options).value();
  const Ticket theirs = neighbour->Hold({{1, 0}, {1, 0}}).value();
  ASSERT_OK(neighbour->Await(neighbour->WhenLoaded({{1, 0}, {1, 0}})));
  std::vector<ColumnPos> copied;
  options.on_copy = [&](ColumnPos at) { copied.push_back(at); };
  Reopen({});
  const Ticket both = world->Hold({{0, 0}, {1, 0}}).value();
  neighbour->entities().Spawn(In(1), coins({5}));
  for (const char* block : {"Rock", "Ice"}) {
    ASSERT_OK(neighbour->SetBlock({32, 0, 0}, block));
    ASSERT_OK(neighbour->Await(neighbour->Save()));
    WorkUntil([&] { return world->chunks().GetBlock({32, 0, 0}).value_or("") == block; });
  }
  EXPECT_THAT(copied, testing::Each(ColumnPos{1, 0}));
  EXPECT_GE(copied.size(), 2);
  EXPECT_EQ(world->chunks().ReadOnlyColumn({1, 0})->Get<EntityChunk>()->entities.size(), 1);
  EXPECT_EQ(world->entities().size(), 0);
  EXPECT_FAILS(world->SetBlock({32, 0, 0}, "Ours"), Code::kUnavailable, "read-only copy");
  EXPECT_FAILS(world->chunks().SetTicking({32, 0, 0}, true), Code::kUnavailable, "read-only copy");

  world->entities().Spawn(In(1), coins({6}));
  ASSERT_OK(Save());
  WorkUntil([&] { return world->entities().size() == 0 && world->stats().unsaved == 0; });
  EXPECT_THAT(StoredCoins(1), ElementsAre(5, 6));
  ASSERT_OK(neighbour->Close());
  ASSERT_OK(world->Await(world->WhenLoaded({{1, 0}, {1, 0}})));
  EXPECT_EQ(world->entities().size(), 2);
  EXPECT_THAT(StoredCoins(0), IsEmpty());
  EXPECT_EQ(generated, 2);
}

TEST_F(WorldSharing, AColumnThatItMayNotClaimIsNeitherClaimedNorGenerated) {
  options.may_claim = [](ColumnPos at) { return at.x == 0; };
  Reopen();
  EXPECT_EQ(generated, 1);
  EXPECT_EQ(universe->leases().Count().second, 1);
  ASSERT_OK(storage->Commit(Changes().PutColumn("w", {2, 0}, schema.NewColumn(), {})).Get());
  WorkUntil([&] { return world->chunks().ReadOnlyColumn({2, 0}) != nullptr; });
}

TEST_F(WorldSharing, AColumnThatIsAskedForIsSavedHandedOverAndTakenUpAgain) {
  Reopen();
  ASSERT_OK(world->SetBlock({}, "Game"));
  const auto tool = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(const auto claimed,
                       world->Await(tool->ClaimColumn("w", {}, {ClaimMode::kAsk})));
  EXPECT_EQ(StoredBlock({}), "Game");
  Changes changes;
  changes.EditColumn("w", {}, {.cells = {{{}, "Tool"}}}, RevisionOf(*claimed.holder));
  ASSERT_OK(tool->Commit(changes.Release(claimed.claim)).Get());
  ASSERT_OK(world->Await(world->WhenLoaded({})));
  EXPECT_EQ(*world->chunks().GetBlock({}), "Tool");
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(WorldSharing, FencedALostClaimTakesItsWholeGroupBackToWhatIsStored) {
  size_t lost = 0;
  options.on_refusal = [&](const Refusal& refusal) {
    if (refusal.lost) lost = refusal.objects.size();
    return RefusalAction::kKeep;
  };
  Reopen();
  const Entity player = Join({1, 1});
  const Entity pile = world->entities().Spawn(In(1), coins({5}));
  ASSERT_OK(Save());
  ASSERT_OK(world->DeclareTransfer(player, pile));
  world->entities().Edit(pile, coins)->count = 9;
  ASSERT_OK(world->SetBlock({64, 0, 0}, "Unrelated"));
  ASSERT_OK(universe->Revoke({{Address::Player({1, 1})}}));
  WorkUntil([&] { return lost > 0; });
  EXPECT_EQ(lost, 2);
  EXPECT_FALSE(world->entities().Contains(player));
  ASSERT_OK(world->Await(world->WhenLoaded({{1, 0}, {1, 0}})));
  EXPECT_EQ(world->entities().Get(world->entities().InColumn({1, 0}).at(0), coins)->count, 5);
  ASSERT_OK(world->Close());
  EXPECT_EQ(StoredBlock({64, 0, 0}), "Unrelated");
}

TEST_F(WorldSharing, FencedALostColumnTakesItsOwnEntitiesAlongAndSendsVisitorsBack) {
  Reopen();
  const Entity leaver = world->entities().Spawn(In(1), coins({1}));
  const Entity visitor = world->entities().Spawn(In(0), coins({2}));
  ASSERT_OK(Save());
  world->entities().Put(leaver, types.transform, In(2).value);
  world->entities().Put(visitor, types.transform, In(1).value);
  ASSERT_OK(world->SetBlock({64, 0, 0}, "Kept"));
  Tick();
  ASSERT_OK(universe->Revoke({{Address::Column("w", {1, 0})}}));
  WorkUntil([&] { return !world->entities().Contains(leaver); });
  ASSERT_OK(world->Await(world->WhenLoaded({{1, 0}, {1, 0}})));
  EXPECT_EQ(world->entities().size(), 2);
  ASSERT_OK(world->Close());
  EXPECT_THAT(StoredCoins(0), ElementsAre(2));
  EXPECT_THAT(StoredCoins(1), ElementsAre(1));
  EXPECT_THAT(StoredCoins(2), IsEmpty());
  EXPECT_EQ(StoredBlock({64, 0, 0}), "Kept");
}

TEST_F(WorldSharing, AddPlayerCanGiveUpAndSaysWhoHasThePlayer) {
  options.on_hand_over = [](const Address&, const std::string&) { return false; };
  Reopen({});
  Join({1, 1});
  EXPECT_FAILS(WorkFor(OpenOther("lobby", {}).AddPlayer({1, 1}, {}, std::chrono::milliseconds(50))),
               Code::kAborted, "is claimed by \"game\"");
}

TEST_F(WorldSharing, ASaveFailsIfItsChangesAreLostWithAClaim) {
  Reopen({});
  ASSERT_OK(Save());
  ASSERT_OK(world->SetBlock({}, "Gold"));
  Future<Done> saved = world->Save();
  ASSERT_OK(universe->Revoke({{Address::Column("w", {})}}));
  EXPECT_FAILS(world->Await(std::move(saved)), Code::kAborted, "column 0,0");
  ASSERT_OK(world->Close());
}

TEST_F(WorldSharing, AGameMayRemoveAPlayerOnHearingThatItIsLost) {
  Entity player;
  options.on_refusal = [&](const Refusal&) {
    EXPECT_TRUE(
        world->entities().RemoveEntity(std::exchange(player, {}), RemoveReason::kUnload).ok());
    return RefusalAction::kKeep;
  };
  Reopen();
  player = Join({1, 1});
  ASSERT_OK(Save());
  ASSERT_OK(universe->Revoke({{Address::Player({1, 1})}}));
  WorkUntil([&] { return !player; });
  EXPECT_EQ(world->stats().players, 0);
}

TEST_F(WorldSharing, APlayerThatATaskAddsWhileTheWorldClosesIsSaved) {
  Reopen();
  const auto add = [&] {
    world->entities().AddEntity(Holder(types.uuid({{1, 1}}), types.player_revision()),
                                AddReason::kLoad);
  };
  world->chunks().AddRefSystem(
      {.query = types.world_chunk, .removed = [&, once = true](auto, auto) mutable {
         if (std::exchange(once, false)) world->Execute(add);
       }});
  ASSERT_OK(world->Close());
  ASSERT_OK(storage->LoadPlayer({1, 1}).Get());
}

TEST_F(WorldSharing, ALeaseThatEndsKeepsWhatOnlyItsOwnUnansweredCommitChanged) {
  const auto lease = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(const auto claimed, lease->ClaimPlayer({1, 1}).Get());
  const auto give = [&](int count) {
    return lease->Commit(Changes().PutPlayer({1, 1}, Holder(coins({count})), {})).Get();
  };
  engine->after_write = [faults = 1](const Batch&) mutable {
    return faults-- > 0 ? absl::UnavailableError("no answer") : absl::OkStatus();
  };
  EXPECT_FAILS(give(1), Code::kUnavailable, "no answer");
  ASSERT_OK(universe->Revoke({.leases = {universe->ListClaims({})->leases.at(0).id}}));
  ASSERT_OK(give(2));
}

}  // namespace
}  // namespace worldkeep
