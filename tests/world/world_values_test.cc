// Values that cannot be saved.
#include "records/published.h"
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

using testing::AllOf;

struct Nickname {
  std::string text = "none";
};

class WorldValues : public WorldTest {
 protected:
  WorldValues() {
    options.on_refusal = [](const Refusal&) {
      ADD_FAILURE() << "a value must not cost its column";
      return RefusalAction::kKeep;
    };
    EXPECT_EQ(universe->Publish(DefinitionsOf(schema, "")), absl::OkStatus());
    Reopen();
  }

  EntityStore& entities() { return world->entities(); }
  int CoinsOf(Entity ref) { return entities().Get(ref, coins)->count; }
  void Give(Entity from, Entity to, int count) {
    entities().Edit(from, coins)->count -= count;
    entities().Edit(to, coins)->count += count;
    ASSERT_OK(world->DeclareTransfer(from, to));
  }
  Entity JoinWith(Uuid uuid, int count) {
    return world->Await(world->AddPlayer(uuid, Holder(In(0), coins({count})))).value();
  }

  ComponentType<EntityStore, Nickname> nickname = *schema.entities().Register(
      "Nickname", BuilderCodec<Nickname>().Field("Text", &Nickname::text, NotEmpty()));
};

TEST_F(WorldValues, EachKindOfRefusedValueCostsOnlyItsComponentsChange) {
  const Entity mob = entities().Spawn(In(0), coins({5}), nickname(), cargo());
  const std::string uuid = entities().Get(mob, types.uuid)->uuid.ToString();
  ASSERT_OK(Save());
  const Document good = entities().Copy(mob)->Encode();
  const std::vector<std::pair<std::function<void()>, std::string>> faults = {
      {[&] { entities().Edit(mob, coins)->count = -1; }, "Coins.Count: must be at least 0"},
      {[&] { entities().Put(mob, nickname, {""}); }, "Nickname.Text: must not be empty"},
      {[&] { entities().Put(mob, nickname, {"\xff"}); }, "Nickname.Text: the text is not UTF-8"},
      {[&] { entities().Put(mob, cargo, {Bytes(size_t{65} << 20, 1)}); }, "Cargo"}};
  for (const auto& [spoil, message] : faults) {
    SCOPED_TRACE(message);
    spoil();
    entities().Put(mob, types.transform, In(1).value);
    ASSERT_OK(world->SetBlock({32, 0, 0}, message));
    EXPECT_FAILS(Save(), Code::kInvalidArgument, message);
    EXPECT_THAT(std::exchange(problems, {}),
                ElementsAre(AllOf(HasSubstr(uuid), HasSubstr(message))));
    EXPECT_EQ(StoredBlock({32, 0, 0}), message);
    EXPECT_EQ(Stored({1, 0})->Get<EntityChunk>()->entities.at(0).Encode(),
              entities().Copy(mob)->Encode());
    entities().Put(mob, types.transform, In(0).value);
    EXPECT_EQ(entities().Copy(mob)->Encode(), good);
    ASSERT_OK(Save());
  }
}

TEST_F(WorldValues, OneThatOnlyALaterBuildsDefinitionRefusesIsFoundToo) {
  const Entity rich = entities().Spawn(In(0), coins({50}));
  const Entity poor = entities().Spawn(In(0), coins({1}));
  ASSERT_OK(Save());
  ASSERT_OK(universe->Publish(
      {{"", false, "Coins", Json(R"({"Fields": [{"Key": "Count", "Type": "Long", "Max": 9}]})")}}));
  entities().Edit(poor, coins)->count = 10;
  for (const Entity each : {rich, poor}) entities().Put(each, types.transform, In(2).value);
  EXPECT_FAILS(Save(), Code::kInvalidArgument, "breaks its published definition: Coins.Count");
  EXPECT_THAT(StoredCoins(2), testing::UnorderedElementsAre(50, 1));
}

TEST_F(WorldValues, APositionThatIsNoNumberStopsNoSaving) {
  const Entity mob = entities().Spawn(In(0), coins({1}));
  ASSERT_OK(Save());
  entities().Edit(mob, types.transform)->position.x = NAN;
  entities().Edit(mob, coins)->count = 2;
  ASSERT_OK(Save());
  EXPECT_THAT(StoredCoins(0), ElementsAre(2));
}

TEST_F(WorldValues, WhatIsGivenToAnEntityThatStandsNowhereIsSaved) {
  const Entity giver = entities().Spawn(In(0), coins({5}));
  ASSERT_OK(Save());
  Give(giver, entities().Spawn(coins({0})), 2);
  ASSERT_OK(Save());
  EXPECT_THAT(StoredCoins(0), ElementsAre(3, 2));
  problems.clear();
}

TEST_F(WorldValues, ANewEntityGoesBackToWhatItWasSpawnedWithOrLosesTheComponent) {
  const Entity spoilt = entities().Spawn(In(0), coins({3}));
  const Entity born_bad = entities().Spawn(In(0), coins({-3}), nickname());
  entities().Edit(spoilt, coins)->count = -1;
  EXPECT_FAILS(Save(), Code::kInvalidArgument, "Coins.Count");
  EXPECT_THAT(StoredCoins(0), ElementsAre(3));
  EXPECT_EQ(Stored({})->Get<EntityChunk>()->entities.size(), 2);
  EXPECT_EQ(entities().Get(born_bad, coins), nullptr);
}

TEST_F(WorldValues, ASystemThatSpoilsAValueInEveryTickStopsNoSaving) {
  const Entity mob = entities().Spawn(In(0), coins({1}));
  world->schedule().Add("Spoil", entities().Select(Mutable(coins)),
                        [](const Step&, Coins& each) { each.count = -1; });
  entities().Put(mob, types.transform, In(3).value);
  Future<Done> saved = world->Save();
  while (!saved.ready()) Tick();
  EXPECT_FAILS(saved.Get(), Code::kInvalidArgument, "Coins.Count");
  EXPECT_THAT(StoredCoins(3), ElementsAre(1));
}

TEST_F(WorldValues, PlayersWhoseTradeWasRefusedCanJoinElsewhereWithWhatTheyHad) {
  const Entity a = JoinWith({1, 1}, 5);
  const Entity b = JoinWith({1, 2}, 5);
  ASSERT_OK(Save());
  for (const Entity each : {a, b}) entities().Put(each, nickname, {"earned"});
  Tick();
  Give(a, b, 6);
  for (const Entity each : {a, b}) ASSERT_OK(entities().RemoveEntity(each, RemoveReason::kUnload));
  World& lobby = OpenOther("lobby", {});
  for (const Uuid uuid : {Uuid{1, 1}, Uuid{1, 2}}) {
    ASSERT_OK_AND_ASSIGN(const Entity there, WorkFor(lobby.AddPlayer(uuid)));
    EXPECT_EQ(lobby.entities().Get(there, coins)->count, 5);
    EXPECT_EQ(lobby.entities().Get(there, nickname)->text, "earned");
  }
  EXPECT_THAT(problems,
              ElementsAre(AllOf(HasSubstr(Uuid{1, 1}.ToString()), HasSubstr("each transfer"))));
}

TEST_F(WorldValues, WhatWasPassedOnFromARefusedTransferIsUndoneAndNothingElse) {
  std::vector<Entity> mobs;
  for (const int x : {0, 1, 2, 3, 3}) mobs.push_back(entities().Spawn(In(x), coins({5})));
  ASSERT_OK(Save());
  Give(mobs[0], mobs[1], 6);
  Tick();
  Give(mobs[1], mobs[2], 11);
  Give(mobs[3], mobs[4], 2);
  ticket = world->Hold({{0, 0}, {0, 0}}).value();  // the others are unloaded before it is found
  const Ticket far = world->Hold({{3, 0}, {3, 0}}).value();
  Tick();
  EXPECT_FAILS(Save(), Code::kInvalidArgument, "Coins.Count");
  for (const int x : {0, 1, 2}) EXPECT_THAT(StoredCoins(x), ElementsAre(5));
  EXPECT_THAT(StoredCoins(3), ElementsAre(3, 7));
  EXPECT_EQ(world->stats().columns, 2);
}

TEST_F(WorldValues, ARefusedTransferPutsBackBlocksChestsAndItems) {
  ChunkStore& chunks = world->chunks();
  const Entity player = JoinWith({1, 1}, 1);
  const Entity pile = entities().Spawn(In(0), coins({2}));
  ASSERT_OK(chunks.SetBlock({1, 0, 0}, {.block = "Chest", .rotation = 3}));
  ASSERT_OK(chunks.AddBlockEntity({1, 0, 0}, Holder(chest({4}))));
  const auto till = chunks.AddBlockEntity({2, 0, 0}, Holder(chest({8}))).value();
  ASSERT_OK(Save());
  ASSERT_OK(chunks.SetBlock({9, 0, 0}, "Unrelated"));
  Tick();
  const auto take = [&](TransferParty from, int count) {
    entities().Edit(player, coins)->count += count;
    ASSERT_OK(world->DeclareTransfer(from, player));
  };
  take(pile, 2);
  ASSERT_OK(entities().RemoveEntity(pile, RemoveReason::kRemove));
  Tick();
  take(chunks.ColumnAt({}), 4);
  ASSERT_OK(chunks.RemoveBlock({1, 0, 0}));
  Tick();
  take(till, std::exchange(chunks.Edit(till, chest)->count, 0));
  Tick();
  take(entities().Spawn(In(1), coins({10})), -10);
  Tick();
  ASSERT_OK(chunks.SetBlock({3, 0, 0}, "Gold"));
  take(chunks.ColumnAt({}), -6);
  EXPECT_FAILS(Save(), Code::kInvalidArgument, "player");

  const auto check = [&](Entity ref) {
    ChunkStore& now = world->chunks();
    EXPECT_EQ(CoinsOf(ref), 1);
    EXPECT_EQ(entities().size(), 2);
    EXPECT_EQ(now.ReadCell({1, 0, 0})->rotation, 3);
    EXPECT_EQ(now.Get(now.BlockEntityAt({1, 0, 0}), chest)->count, 4);
    EXPECT_EQ(now.Get(now.BlockEntityAt({2, 0, 0}), chest)->count, 8);
    EXPECT_EQ(*now.GetBlock({3, 0, 0}), kEmpty);
    EXPECT_EQ(*now.GetBlock({9, 0, 0}), "Unrelated");
  };
  check(player);
  Reopen();
  check(Join({1, 1}));
  EXPECT_THAT(StoredCoins(0), ElementsAre(2));
  EXPECT_THAT(StoredCoins(1), IsEmpty());
}

TEST_F(WorldValues, AChestsRefusedValueIsReportedWithItsPlace) {
  const auto box = world->chunks().AddBlockEntity({33, 2, 3}, Holder(chest({4}))).value();
  ASSERT_OK(Save());
  world->chunks().Edit(box, chest)->count = -1;
  ASSERT_OK(world->SetBlock({32, 0, 0}, "Rock"));
  EXPECT_FAILS(world->Close(), Code::kInvalidArgument, "block entity at 33 2 3: Chest.Count");
  EXPECT_EQ(StoredBlock({32, 0, 0}), "Rock");
  EXPECT_EQ(ReadCell(*Stored({1, 0}), {33, 2, 3})->block_entity->Get(chest)->count, 4);
}

}  // namespace
}  // namespace worldkeep
