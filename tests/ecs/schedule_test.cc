#include "worldkeep/ecs/schedule.h"

#include "tests/ecs/game.h"
#include "worldkeep/ecs/plugin.h"

namespace worldkeep {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class ScheduleTest : public testing::Test, protected Game {
 protected:
  System& Add(const std::string& name) {
    return schedule.Add(name, [this, name](const Step&) { log += name; });
  }

  // What ran in one tick.
  std::string Tick(Duration elapsed = 10ms) {
    if (!schedule.started()) {
      EXPECT_EQ(schedule.Start(10ms), absl::OkStatus());
    }
    EXPECT_EQ(schedule.Run(elapsed), absl::OkStatus());
    return std::exchange(log, "");
  }

  Schedule schedule{store};
  std::string log;
};

TEST_F(ScheduleTest, OrdersByPhaseThenDependencyThenNumberThenAge) {
  Add("g").In(Phase::kLateUpdate).Order(-9);
  Add("f").Order(-5).After("e");
  Add("d");
  Add("e");
  Add("c").Order(-1);
  Add("b").In(Phase::kFixedUpdate);
  Add("a").In(Phase::kPreUpdate).Order(9);
  EXPECT_EQ(Tick(), "abcdefg");
}

TEST_F(ScheduleTest, AGroupOrdersAllOfItsSystemsEvenWhenEmpty) {
  schedule.AddGroup("Late").After("Empty");
  schedule.AddGroup("Empty").After("Early");
  schedule.AddGroup("Early");
  Add("e").After("Late");
  Add("d").InGroup("Late");
  Add("c").InGroup("Late").Before("d");
  Add("b").InGroup("Early");
  Add("a").Before("Early");
  EXPECT_EQ(Tick(), "abcde");
}

TEST_F(ScheduleTest, ACycleIsNamedWithoutBystanders) {
  Add("Bystander").After("A");
  Add("A").After("C");
  Add("B").After("A");
  Add("C").After("B");
  EXPECT_FAILS(schedule.Start(), Code::kInvalidArgument, "a cycle: A before B before C before A");
  EXPECT_FAILS(schedule.Run(1ms), Code::kFailedPrecondition, "has not started");
}

TEST_F(ScheduleTest, OtherMistakesAreNamed) {
  System& first = Add("A").After("B");
  EXPECT_FAILS(schedule.Start(), Code::kNotFound, "A names B, which is no system or group");
  Add("B").In(Phase::kLateUpdate);
  EXPECT_FAILS(schedule.Start(), Code::kInvalidArgument,
               "A has to run after B, which is in a later");
  first.Every(0);
  EXPECT_FAILS(schedule.Start(), Code::kInvalidArgument, "system A: Every");
  first.Every(1);
  Add("B");
  EXPECT_FAILS(schedule.Start(), Code::kAlreadyExists, "called B");
}

TEST_F(ScheduleTest, ASecondWriterOfAnOwnedComponentIsRefused) {
  Add("Apply").Owns(health).Owns(label);
  schedule.Add("Show", store.Select(health), [](const Step&, const Health&) {});
  ASSERT_OK(schedule.Start());
  schedule.Stop();
  Add("Rename").Writes(label);
  EXPECT_FAILS(schedule.Start(), Code::kInvalidArgument, "Apply owns component Label, and Rename");
  schedule.Add("Heal", store.Select(Mutable(health)), [](const Step&, Health&) {});
  EXPECT_FAILS(schedule.Start(), Code::kInvalidArgument, "Apply owns component Health, and Heal");
}

TEST_F(ScheduleTest, TheFixedPhaseRunsOnceForEachWholeStep) {
  Add("f").In(Phase::kFixedUpdate);
  Add("u");
  EXPECT_EQ(Tick(25ms), "ffu");
  EXPECT_EQ(Tick(4ms), "u");
  EXPECT_EQ(Tick(1ms), "fu");
}

TEST_F(ScheduleTest, IntervalSystemsAreToldAllTheTimeThatPassed) {
  std::vector<std::pair<uint64_t, Duration>> thirds;
  std::vector<uint64_t> timed;
  schedule.Add("Third", [&](const Step& step) { thirds.emplace_back(step.tick, step.elapsed); })
      .Every(3);
  schedule.Add("Timed", [&](const Step& step) { timed.push_back(step.tick); }).Every(25ms);
  for (int i = 0; i < 8; ++i) Tick();
  EXPECT_THAT(thirds, ElementsAre(std::pair(2, 30ms), std::pair(5, 30ms)));
  EXPECT_THAT(timed, ElementsAre(2, 4, 7));
}

TEST_F(ScheduleTest, ModesChooseTheSystems) {
  Add("p");
  Add("e").InModes({Mode::kEdit, Mode::kPreview});
  EXPECT_EQ(Tick(), "p");
  schedule.set_mode(Mode::kPreview);
  EXPECT_EQ(Tick(), "e");
}

TEST_F(ScheduleTest, HooksRunInOrderAndStopInReverse) {
  Add("b").After("a").OnStart([&] { log += "("; }).OnStop([&] { log += ")"; });
  Add("a").OnStart([&] { log += "["; }).OnStop([&] { log += "]"; });
  EXPECT_EQ(Tick(), "[(ab");
  Add("late");
  EXPECT_FAILS(schedule.Run(1ms), Code::kFailedPrecondition, "late was added too late");
  schedule.Stop();
  schedule.Stop();
  EXPECT_EQ(log, "ab)]");
}

TEST_F(ScheduleTest, CommandsArePlayedBackAfterEachSystem) {
  schedule.Add("Spawn", [&](const Step&) {
    store.Spawn(health());
    log += std::to_string(store.size());
  });
  schedule.Add("See", store.Select(health),
               [&](const Step&, Ref<Game>, const Health&) { log += "h"; });
  EXPECT_EQ(Tick(), "0h");
  EXPECT_EQ(Tick(), "1hh");
}

using Log = std::vector<std::string>;

struct Named final : BasicPlugin<Log, Log> {
  explicit Named(std::string name, Log needs = {}) : own{std::move(name), std::move(needs)} {}

  PluginManifest manifest() const override { return own; }
  absl::Status Setup(Log& log) override {
    log.push_back("setup " + own.name);
    return absl::OkStatus();
  }
  absl::Status Start(Log& log) override {
    log.push_back("start " + own.name);
    return own.name == "Broken" ? absl::InternalError("no") : absl::OkStatus();
  }

  PluginManifest own;
};

TEST(Plugins, AreAllSetUpAndThenStartedInTheOrderOfTheirDependencies) {
  BasicPlugins<Log, Log> plugins;
  Log log;
  plugins.Add<Named>("Poison", Log{"Damage"});
  EXPECT_FAILS(plugins.Setup(log), Code::kNotFound, "plugin Poison needs Damage, which is missing");
  EXPECT_FAILS(plugins.Start(log), Code::kFailedPrecondition, "not been set up");
  plugins.Add<Named>("Damage");
  ASSERT_OK(plugins.Setup(log));
  ASSERT_OK(plugins.Start(log));
  EXPECT_THAT(log, ElementsAre("setup Damage", "setup Poison", "start Damage", "start Poison"));
}

TEST(Plugins, ACycleOrAFailureNamesThePlugin) {
  BasicPlugins<Log, Log> plugins;
  Log log;
  plugins.Add<Named>("Broken");
  ASSERT_OK(plugins.Setup(log));
  EXPECT_FAILS(plugins.Start(log), Code::kInternal, "plugin Broken: no");
  plugins.Add<Named>("Self", Log{"Self"});
  EXPECT_FAILS(plugins.Setup(log), Code::kInvalidArgument, "a cycle: Self before Self");
}

}  // namespace
}  // namespace worldkeep
