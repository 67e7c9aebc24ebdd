// The systems that run each tick, and their order. It is used on its stores' thread.
//
//   schedule.Add("Move", store.Select(Mutable(position), velocity),
//                [](const Step& step, Position& position, const Velocity& velocity) { ... })
//       .In(Phase::kFixedUpdate).After("Steer");
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "worldkeep/ecs/view.h"

namespace worldkeep {

// In the order they run. kFixedUpdate runs as often as whole fixed steps have passed.
enum class Phase : uint8_t { kPreUpdate, kFixedUpdate, kUpdate, kLateUpdate };

enum class Mode : uint8_t { kPlay, kEdit, kPreview };

// What a system is told each time it runs.
struct Step {
  Duration elapsed;  // game time since the system last ran
  double dt;         // the same in seconds
  uint64_t tick;     // how many came before this one
};

// When a system runs. Its calls chain, and count until the schedule starts.
class System {
 public:
  // The default is kUpdate.
  System& In(Phase phase);
  System& InGroup(std::string group);
  // Each names a system or a group.
  System& Before(std::string name);
  System& After(std::string name);
  // Among systems that no dependency orders, the lower number runs first, then the one added first.
  System& Order(int number);
  // The default is kPlay alone.
  System& InModes(std::vector<Mode> modes);

  // On every Nth run of its phase, or once in each interval of game time.
  System& Every(int ticks);
  System& Every(Duration interval);

  // Run as the schedule starts, in the systems' order, and as it stops, in the reverse.
  System& OnStart(std::function<void()> hook);
  System& OnStop(std::function<void()> hook);

  // Declares this the one writer of a component. The schedule does not start if another system
  // owns or writes it too; those emit change entities instead.
  template <class Kind, class T>
  System& Owns(ComponentType<Kind, T> type) {
    owns_.push_back(&type.definition());
    return *this;
  }

  // Declares a write that the system's view does not show, such as by Edit or Put.
  template <class Kind, class T>
  System& Writes(ComponentType<Kind, T> type) {
    writes_.push_back(&type.definition());
    return *this;
  }

 private:
  friend class Schedule;

  // Lets `time` pass, and returns whether the system is due.
  bool Advance(Duration time);

  std::string name_;
  std::function<void(const Step&)> run_;  // empty for a group
  Phase phase_ = Phase::kUpdate;
  std::string group_;
  std::vector<std::string> before_;
  std::vector<std::string> after_;
  int order_ = 0;
  std::vector<Mode> modes_ = {Mode::kPlay};
  int every_ticks_ = 1;
  Duration interval_{};
  std::function<void()> on_start_;
  std::function<void()> on_stop_;
  std::vector<const detail::ComponentDefinition*> owns_;
  std::vector<const detail::ComponentDefinition*> writes_;

  int ticks_waited_ = 0;
  Duration toward_interval_{};
  Duration since_run_{};
};

// Orders all of its systems at once.
class SystemGroup {
 public:
  explicit SystemGroup(System& node) : node_(&node) {}

  SystemGroup Before(std::string name) { return SystemGroup(node_->Before(std::move(name))); }
  SystemGroup After(std::string name) { return SystemGroup(node_->After(std::move(name))); }

 private:
  System* node_;
};

class Schedule {
 public:
  static constexpr Duration kDefaultFixedStep{1'000'000'000 / 60};

  // The commands of these stores are played back after each system. They must outlive the schedule.
  template <class... Stores>
  explicit Schedule(Stores&... stores) : stores_{&stores.any()...} {}
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  // A system that runs once a tick.
  System& Add(std::string name, std::function<void(const Step&)> run);

  // One that runs for each entity of a view. `run` takes the Step, then what ForEach gives.
  template <class Kind, class... Element, class Run>
  System& Add(std::string name, View<Kind, Element...> view, Run run) {
    System& system = Add(std::move(name), [view, run](const Step& given) mutable {
      const Step step = given;  // a copy, which no write to a component can alias
      if constexpr (std::is_invocable_v<Run&, const Step&, Element&...>) {
        view.ForEach([&run, step](Element&... components) { run(step, components...); });
      } else {
        view.ForEach([&run, step](Ref<Kind> ref, Element&... each) { run(step, ref, each...); });
      }
    });
    system.writes_ = view.any().written();
    return system;
  }

  SystemGroup AddGroup(std::string name);

  // Works out the order, and runs the start hooks. Fails, naming them, on a name that is repeated
  // or unknown, a cycle, a dependency against the order of phases, or a second writer.
  absl::Status Start(Duration fixed_step = kDefaultFixedStep);

  // One tick, in which `elapsed` of game time passes. Fails if the schedule has not started, or,
  // once the others have run, if a system has been added since.
  absl::Status Run(Duration elapsed);

  // Runs the stop hooks, if it has started. It can then be added to and started again.
  void Stop();

  bool started() const { return started_; }
  Mode mode() const { return mode_; }
  void set_mode(Mode mode) { mode_ = mode; }

 private:
  absl::StatusOr<std::vector<System*>> Sort();
  absl::Status CheckWriters() const;
  void RunPhase(Phase phase, Duration elapsed);
  void RunLocked(absl::FunctionRef<void()> work, size_t first_store = 0);

  std::vector<detail::AnyStore*> stores_;
  std::deque<System> systems_;  // and groups
  std::vector<System*> order_;
  size_t sorted_ = 0;  // how many of systems_ there were at the start
  bool started_ = false;
  Mode mode_ = Mode::kPlay;
  Duration fixed_step_{};
  Duration toward_fixed_step_{};
  uint64_t tick_ = 0;
};

}  // namespace worldkeep
