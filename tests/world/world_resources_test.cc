#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

class WorldResource : public WorldTest {
 protected:
  Resource StoredShop() { return storage->LoadResource(address).Get().value(); }
  void PutShop(const std::string& json) {
    ASSERT_OK(storage->CreateWorld("w").Get());
    ASSERT_OK(storage->Commit(Changes().PutResource(address, Json(json), {})).Get());
  }

  const Address address = Address::WorldResource("w", "resources/Shop.json");
  ResourceType<Coins> shop = *schema.resources().Register(
      "Shop", BuilderCodec<Coins>().Field("Stock", &Coins::count, AtLeast(0)));
};

TEST_F(WorldResource, AnAbsentOneHasItsDefaultsAndIsSavedOnceItChanges) {
  Reopen({});
  EXPECT_EQ(world->Get(shop)->count, 0);
  ASSERT_OK(Save());
  EXPECT_FAILS(storage->LoadResource(address).Get(), Code::kNotFound, "absent");
  Tick();
  world->Edit(shop)->count = 4;
  Tick();
  EXPECT_THAT(world->changes().resources, testing::ElementsAre("Shop"));
  Reopen({});
  EXPECT_EQ(world->Get(shop)->count, 4);
}

TEST_F(WorldResource, AtomicAPurchaseIsSavedOrUndoneOnBothSidesAndUnknownFieldsStay) {
  PutShop(R"({"Owner": "Ann", "Stock": 3})");
  Reopen({});
  const Entity player = Join({1, 1});
  const auto buy = [&](int count) {
    world->Edit(shop)->count -= count;
    world->entities().Edit(player, coins)->count += count;
    ASSERT_OK(world->DeclareTransfer(shop, player));
  };
  buy(2);
  ASSERT_OK(Save());
  EXPECT_EQ(StoredShop().revision, RevisionOf(*storage->LoadPlayer({1, 1}).Get()));
  buy(2);
  EXPECT_FAILS(Save(), Code::kInvalidArgument, "resources/Shop.json\": Shop.Stock");
  EXPECT_EQ(std::pair(world->Get(shop)->count, world->entities().Get(player, coins)->count),
            std::pair(1, 2));
  EXPECT_EQ(std::get<Document>(StoredShop().content), Json(R"({"Owner": "Ann", "Stock": 1})"));
}

TEST_F(WorldResource, OneThatCannotBeReadKeepsTheWorldFromOpeningAndStays) {
  PutShop(R"({"Stock": "many"})");
  EXPECT_FAILS(World::Open(*storage, "w", options), Code::kInvalidArgument, "Shop.json\": Stock");
  EXPECT_EQ(std::get<Document>(StoredShop().content), Json(R"({"Stock": "many"})"));
}

TEST_F(WorldResource, FencedOneServerHasItAndTheOthersSeeItAndMayAskForIt) {
  PutShop(R"({"Stock": 3})");
  Reopen({});
  World& other = OpenOther("w", {{9, 0}, {9, 0}});
  EXPECT_EQ(other.Get(shop)->count, 3);
  EXPECT_EQ(other.Edit(shop), nullptr);
  EXPECT_FAILS(other.DeclareTransfer(shop, other.chunks().ColumnAt({9, 0})), Code::kUnavailable,
               "another server");
  world->Edit(shop)->count = 5;
  WorkUntil([&] { return other.Get(shop)->count == 5; });

  world->Edit(shop)->count = 6;
  ASSERT_OK(WorkFor(other.Acquire(shop)));
  EXPECT_EQ(world->Edit(shop), nullptr);
  ++other.Edit(shop)->count;
  WorkUntil([&] { return world->Get(shop)->count == 7; });
  others.clear();
  WorkUntil([&] { return world->Edit(shop) != nullptr; });
  EXPECT_EQ(world->Get(shop)->count, 7);
  EXPECT_THAT(problems, testing::IsEmpty());
}

}  // namespace
}  // namespace worldkeep
