// Two servers on one world, and moves between worlds. `world` has x < 2, and `east` the rest.
#include "chunks/column_access.h"
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

using testing::Contains;
using testing::UnorderedElementsAre;

class WorldBorders : public WorldTest {
 protected:
  WorldBorders() {
    options.share_interval = std::chrono::milliseconds(5);
    options.may_claim = [](ColumnPos at) { return at.x < 2; };
    options.on_leave = [this](Entity, ColumnPos) { return may_leave; };
    Reopen();
    options.may_claim = [](ColumnPos at) { return at.x >= 2; };
    OpenEast();
  }
  ~WorldBorders() override {
    others.clear();
    world.reset();
  }

  void OpenEast() {
    east = &OpenOther("w", {{0, 0}, {3, 0}});
    WorkUntil([&] {
      return world->chunks().ReadOnlyColumn({2, 0}) && east->chunks().ReadOnlyColumn({1, 0});
    });
  }
  void SaveBoth() {
    ASSERT_OK(Save());
    ASSERT_OK(WorkFor(east->Save()));
  }
  size_t Letters(const std::string& in = "w") {
    return storage->List({ObjectKind::kWorldResource, in}).Get()->addresses.size();
  }
  // As if it had been killed: nothing more of it is saved.
  void KillEast() {
    std::vector<Address> claims = {Address::Column("w", {2, 0}), Address::Column("w", {3, 0})};
    ASSERT_OK(universe->Revoke({claims}));
    east->Close().IgnoreError();
    others.clear();
  }

  MessageType<Coins> gift = *schema.messages().Register(
      "Gift", BuilderCodec<Coins>().Field("Count", &Coins::count, AtLeast(1)));
  bool may_leave = true;
  World* east = nullptr;
};

TEST_F(WorldBorders, AtomicAMobThatCrossesIsHandedOverAndStoredOnceAtEveryRevision) {
  const Entity mob = world->entities().Spawn(In(1), coins({7}));
  const Uuid uuid = world->entities().Get(mob, types.uuid)->uuid;
  SaveBoth();
  const uint64_t before = revision();
  for (int trip = 0; trip < 6; ++trip) {
    World& from = trip % 2 == 0 ? *world : *east;
    World& to = trip % 2 == 0 ? *east : *world;
    from.entities().Put(from.entities().FindByUuid(uuid), types.transform, In(2 - trip % 2).value);
    WorkUntil([&] { return bool(to.entities().FindByUuid(uuid)); });
    EXPECT_EQ(from.entities().size(), 0);
    EXPECT_FALSE(to.remote().FindByUuid(uuid));
  }
  SaveBoth();
  for (uint64_t each = before; each <= revision(); ++each) {
    size_t stored = 0;
    for (const int x : {1, 2})
      stored +=
          storage->LoadColumn("w", {x, 0}, {1, each}).Get()->Get<EntityChunk>()->entities.size();
    EXPECT_EQ(stored, 1) << "at revision " << each;
  }
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(WorldBorders, AnOwnerThatSavesBeforeItHasHeardOfADeliveryKeepsIt) {
  const Entity native = east->entities().Spawn(In(2), coins({1}));
  SaveBoth();
  auto paused = std::exchange(others, {});
  world->entities().Spawn(In(2), coins({2}));
  WorkUntil([&] { return StoredCoins(2).size() == 2; });
  ASSERT_OK(east->entities().RemoveEntity(native, RemoveReason::kRemove));
  east->entities().Spawn(In(2), coins({3}));
  ASSERT_OK(east->Close());
  EXPECT_THAT(StoredCoins(2), UnorderedElementsAre(2, 3));
}

TEST_F(WorldBorders, AnOwnerWhoseLeaseEndsLosesNothingOverWhatIsDeliveredMeanwhile) {
  SaveBoth();
  ASSERT_OK(east->SetBlock({64, 0, 0}, "Unsaved"));
  world->entities().Spawn(In(2), coins({2}));
  auto paused = std::exchange(others, {});
  WorkUntil([&] { return !StoredCoins(2).empty(); });
  ASSERT_OK(
      universe->Revoke({.leases = {universe->leases().HolderOf(Address::Column("w", {2, 0}))}}));
  others = std::move(paused);
  SaveBoth();
  EXPECT_EQ(StoredBlock({64, 0, 0}), "Unsaved");
  WorkUntil([&] { return east->entities().size() == 1; });
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(WorldBorders, WhatCrossesIntoLandThatIsUnloadedOrAbsentIsThereAtItsNextLoad) {
  ASSERT_OK(east->Close());
  others.clear();
  world->entities().Spawn(In(3), coins({3}));
  world->entities().Spawn(In(9), coins({9}));
  ASSERT_OK(world->Close());
  EXPECT_THAT(StoredCoins(1), IsEmpty());
  EXPECT_THAT(StoredCoins(3), ElementsAre(3));
  EXPECT_EQ(Letters(), 1);
  world.reset();
  Reopen({{3, 0}, {9, 0}});
  WorkUntil([&] { return Letters() == 0; });
  EXPECT_EQ(world->entities().size(), 2);
  EXPECT_THAT(StoredCoins(9), ElementsAre(9));
}

TEST_F(WorldBorders, AHolderThatKnowsNoDeliveriesCannotWriteOverOne) {
  ASSERT_OK(storage->Commit(Changes().PutColumn("w", {5, 0}, schema.NewColumn(), {})).Get());
  const auto tool = storage->OpenLease();
  ASSERT_OK_AND_ASSIGN(auto claimed, tool->ClaimColumn("w", {5, 0}).Get());
  world->entities().Spawn(In(5), coins({5}));
  WorkUntil([&] { return Letters() == 1; });
  claimed.holder->Put(chest);
  ASSERT_OK(tool->Commit(Changes()
                             .PutColumn("w", {5, 0}, *claimed.holder, RevisionOf(*claimed.holder))
                             .Release(claimed.claim))
                .Get());
  const Ticket held = east->Hold({{5, 0}, {5, 0}}).value();
  WorkUntil([&] { return Letters() == 0; });
  EXPECT_THAT(StoredCoins(5), ElementsAre(5));
}

TEST_F(WorldBorders, ChildrenGoWithTheirParentAndTheGameMayKeepOneBack) {
  may_leave = false;
  const Entity horse = world->entities().Spawn(In(2), coins({1}));
  world->entities().Spawn(In(1), coins({2}),
                          types.parent({world->entities().ReferenceTo(horse), {{-30, 0, 0}, {}}}));
  for (int i = 0; i < 2; ++i) SaveBoth();
  EXPECT_THAT(StoredCoins(1), UnorderedElementsAre(1, 2));
  may_leave = true;
  SaveBoth();
  WorkUntil([&] { return east->entities().size() == 2; });
  ASSERT_OK(east->Tick());
  SaveBoth();
  EXPECT_THAT(StoredCoins(2), UnorderedElementsAre(1, 2));
  EXPECT_EQ(world->entities().size(), 0);
}

TEST_F(WorldBorders, ARequestIsAppliedByTheOwnerAndSeenBeforeItIsSavedThere) {
  EXPECT_FAILS(world->Request({{64, 0, 0}, ""}).Get(), Code::kInvalidArgument, "block 64 0 0");
  ASSERT_OK(WorkFor(world->Request(
      {.position = {64, 5, 0}, .block = "Stairs", .rotation = 2, .fluid = Fluid{"Water", 3}})));
  WorkUntil([&] { return world->chunks().GetBlock({64, 5, 0}).value() == "Stairs"; });
  EXPECT_EQ(east->chunks().ReadCell({64, 5, 0})->rotation, 2);
  EXPECT_EQ(world->chunks().GetFluid({64, 5, 0})->level, 3);
  ASSERT_OK(world->Request({{0, 5, 0}, "Own"}).Get());
  EXPECT_EQ(*world->chunks().GetBlock({0, 5, 0}), "Own");
  // Nobody has this one loaded.
  ASSERT_OK(WorkFor(world->Request({{640, 5, 0}, "Far"})));
  WorkUntil([&] { return Letters() == 0; });
  EXPECT_EQ(StoredBlock({640, 5, 0}), "Far");
}

TEST_F(WorldBorders, ALargeBlockIsPlacedAndRemovedAcrossTheBorder) {
  const auto both_see = [&](const std::string& block) {
    WorkUntil([&] {
      return std::ranges::all_of(std::array{world.get(), east}, [&](World* each) {
        return *each->chunks().GetBlock({63, 5, 0}) == block &&
               *each->chunks().GetBlock({64, 5, 0}) == block;
      });
    });
  };
  ASSERT_OK(world->chunks().SetBlock(
      {63, 5, 0}, {.block = "Bed", .rotation = 1, .further_cells = {{1, 0, 0}}}));
  both_see("Bed");
  EXPECT_EQ(east->chunks().ReadCell({64, 5, 0})->filler, 1);
  ASSERT_OK(east->chunks().RemoveBlock({64, 5, 0}));
  both_see(kEmpty);
  EXPECT_THAT(problems, IsEmpty());
}

TEST_F(WorldBorders, MessagesComeInOrderAndWaitForTheirHandler) {
  EXPECT_FAILS(world->Send({2, 0}, gift({0})).Get(), Code::kInvalidArgument, "Gift.Count");
  std::vector<int> sent;
  for (int i = 1; i <= 300; ++i) world->Send({2, 0}, gift({sent.emplace_back(i)}));
  ASSERT_OK(Save());
  ASSERT_OK(east->Tick());
  WorkUntil([&] { return !problems.empty(); });
  EXPECT_THAT(problems, Contains(HasSubstr("message Gift has no handler")));
  std::vector<int> got;
  east->OnMessage(
      gift, [&](ColumnPos at, const Coins& each) { got.push_back(at.x == 2 ? each.count : 0); });
  WorkUntil([&] { return Letters() == 0; });
  EXPECT_EQ(got, sent);
}

TEST_F(WorldBorders, OnceAMessageWhoseEffectIsLostComesAgain) {
  const Entity payer = world->entities().Spawn(In(1), coins({9}));
  east->entities().Spawn(In(2), coins({0}));
  SaveBoth();
  int handled = 0;
  east->OnMessage(gift, [&](ColumnPos at, const Coins& each) {
    east->entities().Edit(east->entities().InColumn(at).at(0), coins)->count += each.count;
    if (++handled == 1) {
      ASSERT_OK(universe->Revoke({{Address::Column("w", at)}}));
    }
  });
  world->entities().Edit(payer, coins)->count -= 4;
  ASSERT_OK(WorkFor(world->Send({2, 0}, gift({4}), payer)));
  EXPECT_THAT(StoredCoins(1), ElementsAre(5));
  WorkUntil([&] { return Letters() == 0; });
  EXPECT_EQ(handled, 2);
  EXPECT_THAT(StoredCoins(2), ElementsAre(4));
}

TEST_F(WorldBorders, AMessageWhoseHandlerWritesARefusedValueStays) {
  const Entity payee = east->entities().Spawn(In(2), coins({1}));
  SaveBoth();
  east->OnMessage(gift, [&](ColumnPos, const Coins&) { east->entities().Put(payee, coins, {-1}); });
  ASSERT_OK(WorkFor(world->Send({2, 0}, gift({4}))));
  WorkUntil([&] { return problems.size() >= 2; });
  EXPECT_THAT(problems, ElementsAre(HasSubstr("Coins.Count"), HasSubstr("stays where it is")));
  problems.clear();
  SaveBoth();
  EXPECT_EQ(Letters(), 1);

  east->OnMessage(gift, [&](ColumnPos, const Coins& given) {
    east->entities().Edit(payee, coins)->count += given.count;
  });
  WorkUntil([&] { return Letters() == 0; });
  EXPECT_THAT(StoredCoins(2), ElementsAre(5));
  east->Close().IgnoreError();  // it names the refused value again
}

TEST_F(WorldBorders, AMessageThatCannotBePaidForIsNotSent) {
  const Entity payer = world->entities().Spawn(In(1), coins({1}));
  SaveBoth();
  world->entities().Edit(payer, coins)->count -= 4;
  EXPECT_FAILS(WorkFor(world->Send({2, 0}, gift({4}), payer)), Code::kInvalidArgument,
               "Coins.Count");
  EXPECT_EQ(Letters(), 0);
}

TEST_F(WorldBorders, TheNeighboursBlocksEntitiesAndPlayersAreSeenWithoutAnyCommit) {
  const Entity guest = WorkFor(east->AddPlayer({1, 1}, Holder(In(1)))).value();
  SaveBoth();
  const uint64_t before = revision();
  const Entity mob = east->entities().Spawn(In(2), coins({1}));
  ASSERT_OK(east->SetBlock({70, 40, 3}, "Rock"));
  RemoteEntities& remote = world->remote();
  WorkUntil([&] { return remote.size() == 2 && world->chunks().HeightAt(70, 3).ok(); });
  const Entity seen = remote.InRange({80, 5, 16}, 1, coins).at(0);
  EXPECT_TRUE(remote.IsPlayer(remote.FindByUuid({1, 1})));
  EXPECT_FALSE(remote.IsPlayer(seen) || world->entities().Contains(seen));
  Tick();
  EXPECT_THAT(world->changes().cells, ElementsAre(BlockPos{70, 40, 3}));
  EXPECT_EQ(world->changes().remote.added.size(), 2);

  east->entities().Put(mob, types.transform, In(3).value);
  WorkUntil([&] { return remote.InColumn({3, 0}) == std::vector{seen}; });
  Tick();
  ASSERT_EQ(world->changes().remote.changed.size(), 1);
  EXPECT_EQ(world->changes().remote.changed[0].component, "Transform");
  EXPECT_EQ(revision(), before);

  ASSERT_OK(east->entities().RemoveEntity(guest, RemoveReason::kUnload));
  WorkUntil([&] { return remote.size() == 1 && east->stats().unsaved == 0; });
  // What is lost with its server goes from the replica too, and what is stored stays.
  ASSERT_OK(east->SetBlock({70, 41, 3}, "Doomed"));
  east->entities().Edit(mob, coins)->count = 2;
  WorkUntil([&] { return *world->chunks().HeightAt(70, 3) == 41; });
  KillEast();
  WorkUntil([&] {
    const std::vector<Entity> there = remote.InColumn({3, 0});
    return *world->chunks().HeightAt(70, 3) == 40 && there.size() == 1 &&
           remote.Get(there[0], coins)->count == 1;
  });
}

TEST_F(WorldBorders, AtomicAPlayerAndItsPetMoveToAnotherWorldInOneCommit) {
  options.may_claim = nullptr;
  World& dungeon = OpenOther("dungeon", {{4, 0}, {4, 0}});
  ASSERT_OK(WorkFor(dungeon.Save()));
  const Holder<EntityStore> of_hytale = *Holder<EntityStore>::Decode(
      schema.entities(), Json(R"({"Components": {"Player": {"PlayerData": {"World": "w"}}}})"));
  const Entity player = WorkFor(world->AddPlayer({1, 1}, of_hytale)).value();
  world->entities().Put(player, types.transform, In(0).value);
  world->entities().Spawn(In(0), coins({3}), types.parent({{Uuid{1, 1}}, {}}));
  SaveBoth();
  const uint64_t before = revision();
  ASSERT_OK(WorkFor(world->MoveEntity(player, "dungeon", In(4).value)));
  EXPECT_EQ(revision(), before + 1);
  EXPECT_EQ(world->entities().size(), 0);
  EXPECT_THAT(StoredCoins(0), IsEmpty());
  EXPECT_THAT(StoredCoins(4, "dungeon"), ElementsAre(3));
  const Holder<EntityStore> stored = storage->LoadPlayer({1, 1}).Get().value();
  Document encoded = stored.Encode();
  EXPECT_EQ(stored.Get(types.current_world)->name, "dungeon");
  EXPECT_EQ(*ValueAt(encoded, "Components.Player.PlayerData.World"), "dungeon");
  ASSERT_OK(WorkFor(dungeon.AddPlayer({1, 1})));
  WorkUntil([&] { return dungeon.entities().InColumn({4, 0}).size() == 2; });
}

TEST_F(WorldBorders, AMoveThatFailsLeavesAllAsItWas) {
  const Entity mob = world->entities().Spawn(In(0), coins({3}));
  const Entity player = WorkFor(world->AddPlayer({1, 1}, Holder(In(0)))).value();
  for (const Entity each : {mob, player})
    EXPECT_FAILS(WorkFor(world->MoveEntity(each, "nowhere", In(4).value)),
                 Code::kFailedPrecondition, "no world \"nowhere\"");
  EXPECT_FAILS(world->MoveEntity(mob, "w", {}).Get(), Code::kNotFound, "removed");
  EXPECT_EQ(world->entities().InColumn({0, 0}).size(), 2);
  ASSERT_OK(Save());
  EXPECT_THAT(StoredCoins(0), ElementsAre(3));
  EXPECT_EQ(storage->LoadPlayer({1, 1}).Get()->Get(types.current_world), nullptr);
}

}  // namespace
}  // namespace worldkeep
