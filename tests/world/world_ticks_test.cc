// Ticking by kind, and scheduled ticks.
#include "tests/world/world_fixture.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;

class WorldTicks : public WorldTest {
 protected:
  void Plant(int x, const std::string& block) {
    ASSERT_OK(world->SetBlock({x, 5, 0}, block));
    ASSERT_OK(world->chunks().SetTicking({x, 5, 0}, true));
  }
  // The x of each.
  std::vector<int> Visit(const TickingFilter& filter,
                         BlockTickStrategy answer = BlockTickStrategy::kContinue) {
    std::vector<int> visited;
    world->chunks().ForEachTicking(filter, [&](BlockPos at, std::string_view name) {
      EXPECT_EQ(name, filter.blocks.empty() ? world->chunks().GetFluid(at)->name
                                            : *world->chunks().GetBlock(at));
      visited.push_back(at.x);
      return answer;
    });
    return visited;
  }
  std::vector<int> Due() { return Visit({.blocks = "*"}, BlockTickStrategy::kSleep); }
};

TEST_F(WorldTicks, AFilterFollowsEveryWayInWhichACellComesToMatchOrStops) {
  const TickingFilter crops{.blocks = "plant_crop_*"};
  Reopen({{0, 0}, {1, 0}});
  Plant(1, "Plant_Crop_Corn");
  Plant(2, "Rock");
  Plant(33, "*Plant_Crop_Berry_State_Definitions_Ripe");
  ASSERT_OK(world->SetBlock({3, 5, 0}, "Plant_Crop_Corn"));
  ASSERT_OK(world->chunks().SetFluid({2, 5, 0}, {"Water_Source", 1}));
  EXPECT_THAT(Visit(crops), ElementsAre(1, 33));
  EXPECT_THAT(Visit({.fluids = "Water*"}), ElementsAre(2));
  EXPECT_THAT(Visit({.blocks = "Plant*", .fluids = "Water*"}), IsEmpty());

  ASSERT_OK(world->SetBlock({1, 5, 0}, "Rock"));
  world->chunks()
      .Edit(world->chunks().SectionAt({}), types.block)
      ->blocks.Set(IndexInSection(2, 5, 0), "Plant_Crop_Rice");
  EXPECT_THAT(Visit(crops), ElementsAre(2, 33));
  ticket = world->Hold({}).value();
  Tick();
  EXPECT_THAT(Visit(crops, BlockTickStrategy::kSleep), ElementsAre(2));
  EXPECT_THAT(Visit(crops), IsEmpty());
  Reopen({{0, 0}, {1, 0}});
  EXPECT_THAT(Visit(crops), ElementsAre(33));
}

TEST_F(WorldTicks, ACellIsVisitedAsEarlierVisitsHaveLeftIt) {
  Reopen({{0, 0}, {1, 0}});
  for (const int x : {1, 2, 3, 4, 33, 34}) Plant(x, "Crop_Young");
  ChunkStore& chunks = world->chunks();
  std::vector<std::pair<int, std::string>> visited;
  chunks.ForEachTicking({.blocks = "Crop_*"}, [&](BlockPos at, std::string_view name) {
    visited.emplace_back(at.x, name);
    if (at.x != 1) return BlockTickStrategy::kSleep;
    EXPECT_EQ(chunks.SetBlock({2, 5, 0}, "Rock"), absl::OkStatus());
    EXPECT_EQ(chunks.SetBlock({33, 5, 0}, "Crop_Ripe"), absl::OkStatus());
    for (const int x : {1, 3, 34}) EXPECT_EQ(chunks.SetTicking({x, 5, 0}, false), absl::OkStatus());
    return BlockTickStrategy::kContinue;
  });
  EXPECT_THAT(visited, ElementsAre(std::pair(1, "Crop_Young"), std::pair(4, "Crop_Young"),
                                   std::pair(33, "Crop_Ripe")));
  EXPECT_THAT(Visit({.blocks = "Crop_*"}), ElementsAre(1));
}

TEST_F(WorldTicks, ALimitedCallGoesOnWhereTheLastStopped) {
  Reopen({{0, 0}, {1, 0}});
  for (const int x : {1, 2, 3, 33, 34}) Plant(x, "Fire");
  const TickingFilter some{.blocks = "Fire", .at_most = 2};
  EXPECT_THAT(Visit(some), ElementsAre(1, 2));
  EXPECT_THAT(Visit(some), ElementsAre(3, 33));
  EXPECT_THAT(Visit(some), ElementsAre(34, 1));
  EXPECT_THAT(Visit({.blocks = "Fire"}), testing::UnorderedElementsAre(1, 2, 3, 33, 34));
}

TEST_F(WorldTicks, AScheduledTickComesOnceAfterItsGameTimeAlsoAcrossRestarts) {
  Reopen({});
  for (const int x : {1, 2, 3, 4}) {
    ASSERT_OK(world->SetBlock({x, 5, 0}, x == 4 ? kEmpty : "Furnace"));
    ASSERT_OK(world->chunks().ScheduleTick({x, 5, 0}, 1s));
  }
  ASSERT_OK(world->chunks().ScheduleTick({2, 5, 0}, 2s));
  ASSERT_OK(world->chunks().CancelTick({3, 5, 0}));
  EXPECT_FAILS(world->chunks().ScheduleTick({99, 5, 0}, 1s), Code::kUnavailable, "not loaded");
  ASSERT_OK(Save());
  Tick(20);
  EXPECT_EQ(world->stats().unsaved, 0);
  Reopen({});
  Tick(9);
  EXPECT_THAT(Due(), IsEmpty());
  Tick(2);
  EXPECT_THAT(Due(), ElementsAre(1));
  Tick(30);
  Reopen({});
  EXPECT_THAT(Due(), ElementsAre(2));
  Tick(90);
  EXPECT_THAT(Due(), IsEmpty());
  EXPECT_EQ(Stored({})->Get<ScheduledTicks>(), nullptr);
}

TEST_F(WorldTicks, AutosavesKeepTheStoredDelayWithinAMinute) {
  options.ticks_per_second = 1;
  options.autosave_interval = 10s;
  Reopen({});
  ASSERT_OK(world->chunks().ScheduleTick({}, 1h));
  for (int i = 0; i < 15; ++i) {
    Tick(10);
    WorkUntil([&] { return world->stats().unsaved == 0; });
  }
  EXPECT_EQ(Stored({})->Get<ScheduledTicks>()->millis, std::vector<int64_t>{3'470'000});
}

}  // namespace
}  // namespace worldkeep
