#include "worldkeep/chunks/hytale_items.h"

#include "chunks/column_access.h"
#include "records/published.h"
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

class Items : public WorldTest {
 protected:
  Items() { Reopen({}); }

  Ref<ChunkStore> AddChest(int x, const std::string& components) {
    const auto holder =
        Holder<ChunkStore>::Decode(schema.chunks(), Json("{\"Components\": " + components + "}"));
    return world->chunks().AddBlockEntity({x, 0, 0}, holder.value()).value();
  }
  Entity AddPlayer(Uuid uuid, const std::string& components) {
    const auto holder = Holder<EntityStore>::Decode(schema.entities(),
                                                    Json("{\"Components\": " + components + "}"));
    return world->Await(world->AddPlayer(uuid, holder.value())).value();
  }

  HytaleItems items = HytaleItems::Register(schema).value();
};

TEST_F(Items, AStackMovesBetweenBothGenerationsWithAllThatIsNotKnownOfIt) {
  const auto earlier =
      AddChest(0, R"({"container": {"Custom": true, "ItemContainer": {"Capacity": 2,
      "Items": {"1": {"Id": "Ore", "Quantity": 9, "Glow": 3}}}}})");
  const auto later = AddChest(1, R"({"ItemContainerBlock": {"ItemContainer": {"Capacity": 1}}})");
  const Entity veteran = AddPlayer({1, 1}, R"({"Player": {"Version": 4, "Inventory": {"Version": 9,
      "HotBar": {"Id": "Simple", "Capacity": 9}}}})");
  const Entity newcomer =
      AddPlayer({1, 2}, R"({"StorageInventory": {"Inventory": {"Capacity": 9}}})");
  ASSERT_OK(Save());
  ASSERT_OK(items.Move(*world, earlier, 1, {veteran, Compartment::kHotbar}, 6));
  ASSERT_OK(items.Move(*world, {veteran, Compartment::kHotbar}, 0, newcomer, 3));
  ASSERT_OK(items.Move(*world, newcomer, 0, later, 3));
  EXPECT_THAT(items.Get(*world, newcomer)->items, testing::IsEmpty());
  EXPECT_EQ(items.Get(*world, later)->Count("Ore"), 3);
  ASSERT_OK(world->Close());

  Document column = Stored({})->Encode();
  const std::string blocks = "Components.BlockComponentChunk.BlockComponents.";
  EXPECT_EQ(*ValueAt(column, blocks + "0.Components"), Json(R"({"container": {"Custom": true,
      "ItemContainer": {"Capacity": 2, "Items": {"1": {"Id": "Ore", "Quantity": 3, "Glow": 3}}}}})"));
  EXPECT_EQ(*ValueAt(column, blocks + "1.Components.ItemContainerBlock.ItemContainer.Items.0.Glow"),
            3);
  Document player = storage->LoadPlayer({1, 1}).Get()->Encode();
  EXPECT_EQ(*ValueAt(player, "Components.Player.Version"), 4);
  EXPECT_EQ(*ValueAt(player, "Components.Player.Inventory.Version"), 9);
  EXPECT_EQ(*ValueAt(player, "Components.Player.Inventory.HotBar.Items.0.Quantity"), 3);
  EXPECT_THAT(problems, testing::IsEmpty());
}

TEST_F(Items, AMoveFillsLikeStacksFirstAndIsWholeOrNothing) {
  const ItemStack sword{.id = "Sword", .durability = 5, .max_durability = 9};
  const auto add = [&](int x, ItemContainer container) {
    return world->chunks()
        .AddBlockEntity({x, 0, 0}, Holder(items.chest({std::move(container)})))
        .value();
  };
  const auto from = add(0, {.capacity = 3, .items = {{0, {"Ore", 30}}, {1, sword}}});
  const auto to = add(1, {.capacity = 3, .items = {{1, {"Ore", 8}}, {2, sword}}});
  EXPECT_FAILS(items.Move(*world, from, 0, to, 13, 10), Code::kFailedPrecondition,
               "room for 12 of 13 Ore");
  EXPECT_FAILS(items.Move(*world, from, 2, to, 1), Code::kFailedPrecondition, "slot 2 has 0");
  EXPECT_FAILS(items.Move(*world, from, 0, to, -1), Code::kInvalidArgument, "at least 1");
  EXPECT_FAILS(items.Move(*world, from, 0, Entity(), 1), Code::kNotFound, "no container");
  ASSERT_OK(items.Move(*world, from, 0, to, 5, 10));
  EXPECT_FAILS(items.Move(*world, from, 1, to, 1), Code::kFailedPrecondition, "room for 0");
  EXPECT_EQ(items.Get(*world, to)->items,
            (std::map<int32_t, ItemStack>{{0, {"Ore", 3}}, {1, {"Ore", 10}}, {2, sword}}));
  EXPECT_EQ(items.Get(*world, from)->Count("Ore"), 25);
}

struct Bench {
  int tier = 0;
};

TEST_F(Items, AComponentAndAFieldAreReadWrittenAndPublishedUnderTheirStoredNames) {
  const auto codec = [](const char* key) {
    return BuilderCodec<Bench>().Field(key, &Bench::tier, StoredAs{"tierLevel"}, AtMost(5));
  };
  EXPECT_FAILS(schema.chunks().Register("bench", codec("Tier"), {.stored_as = "crafting"}),
               Code::kInvalidArgument, "uppercase");
  EXPECT_FAILS(schema.chunks().Register("Bench", codec("tier")), Code::kInvalidArgument,
               "uppercase");
  EXPECT_FAILS(schema.chunks().Register("Bench", codec("Tier"), {.stored_as = "container"}),
               Code::kAlreadyExists, "container");
  const auto bench = *schema.chunks().Register(
      "Bench", codec("Tier"), {.former_names = {"Bench"}, .stored_as = "crafting"});
  ASSERT_OK(schema.chunks().RegisterJson(R"({"Name": "Spawner", "StoredAs": "prefabspawner",
      "Fields": [{"Key": "Path", "StoredAs": "path", "Type": "String"}]})"));
  ASSERT_OK(universe->Publish(DefinitionsOf(schema, "")));
  const auto ref = AddChest(0, R"({"Bench": {"tierLevel": 2}, "prefabspawner": {"path": "a"}})");
  EXPECT_THAT(world->chunks().Kept(ref), testing::IsEmpty());
  ++world->chunks().Edit(ref, bench)->tier;
  ASSERT_OK(world->Close());
  Holder<ChunkStore> column = Stored({}).value();
  Holder<ChunkStore>& stored = column.Get<BlockComponentChunk>()->block_entities.at(0).holder;
  EXPECT_EQ(
      stored.Encode(),
      Json(R"({"Components": {"crafting": {"tierLevel": 3}, "prefabspawner": {"path": "a"}}})"));
  stored.Get(bench)->tier = 6;
  EXPECT_FAILS(storage->Commit(Changes().PutColumn("w", {}, column, RevisionOf(column))).Get(),
               Code::kInvalidArgument, "crafting.tierLevel: must be at most 5");
}

}  // namespace
}  // namespace worldkeep
