#include "worldkeep/ecs/schedule.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "ecs/ordering.h"
#include "util/errors.h"

namespace worldkeep {

System& System::In(Phase phase) {
  phase_ = phase;
  return *this;
}

System& System::InGroup(std::string group) {
  group_ = std::move(group);
  return *this;
}

System& System::Before(std::string name) {
  before_.push_back(std::move(name));
  return *this;
}

System& System::After(std::string name) {
  after_.push_back(std::move(name));
  return *this;
}

System& System::Order(int number) {
  order_ = number;
  return *this;
}

System& System::InModes(std::vector<Mode> modes) {
  modes_ = std::move(modes);
  return *this;
}

System& System::Every(int ticks) {
  every_ticks_ = ticks;
  return *this;
}

System& System::Every(Duration interval) {
  interval_ = interval;
  return *this;
}

System& System::OnStart(std::function<void()> hook) {
  on_start_ = std::move(hook);
  return *this;
}

System& System::OnStop(std::function<void()> hook) {
  on_stop_ = std::move(hook);
  return *this;
}

bool System::Advance(Duration time) {
  since_run_ += time;
  toward_interval_ += time;
  ticks_waited_ = std::min(ticks_waited_ + 1, every_ticks_);
  if (ticks_waited_ < every_ticks_ || toward_interval_ < interval_) return false;
  ticks_waited_ = 0;
  // The remainder is carried, so that an interval between two whole ticks holds on average.
  toward_interval_ = interval_ > Duration() ? toward_interval_ % interval_ : Duration();
  return true;
}

System& Schedule::Add(std::string name, std::function<void(const Step&)> run) {
  System& system = systems_.emplace_back();
  system.name_ = std::move(name);
  system.run_ = run ? std::move(run) : [](const Step&) {};  // one that only has hooks
  return system;
}

SystemGroup Schedule::AddGroup(std::string name) {
  System& group = systems_.emplace_back();
  group.name_ = std::move(name);
  return SystemGroup(group);
}

// Each system or group is two nodes, its beginning and its end. Only a system's beginning has a
// rank; the others go as soon as they can.
absl::StatusOr<std::vector<System*>> Schedule::Sort() {
  constexpr std::pair kAtOnce(-1, 0);
  std::map<std::string, size_t> beginning_of;
  std::vector<OrderNode> nodes;
  for (const System& system : systems_) {
    if (!beginning_of.emplace(system.name_, nodes.size()).second) {
      return Exists("two systems or groups are called {}", system.name_);
    }
    if (system.every_ticks_ < 1 || system.interval_ < Duration()) {
      return Invalid("system {}: Every needs a positive number", system.name_);
    }
    const std::pair rank(static_cast<int>(system.phase_), system.order_);
    nodes.push_back({system.name_, system.run_ ? rank : kAtOnce});
    nodes.push_back({system.name_, kAtOnce, {nodes.size() - 1}});
  }
  for (const System& system : systems_) {
    const size_t beginning = beginning_of.at(system.name_);
    const auto find = [&](const std::string& name) -> absl::StatusOr<size_t> {
      if (beginning_of.contains(name)) return beginning_of.at(name);
      return NotFound("{} names {}, which is no system or group", system.name_, name);
    };
    for (const std::string& name : system.after_) {
      WK_ASSIGN_OR_RETURN(const size_t other, find(name));
      nodes[beginning].after.push_back(other + 1);
    }
    for (const std::string& name : system.before_) {
      WK_ASSIGN_OR_RETURN(const size_t other, find(name));
      nodes[other].after.push_back(beginning + 1);
    }
    if (system.group_.empty()) continue;
    WK_ASSIGN_OR_RETURN(const size_t group, find(system.group_));
    if (systems_[group / 2].run_) {
      return Invalid("{} is in {}, which is not a group", system.name_, system.group_);
    }
    nodes[beginning].after.push_back(group);
    nodes[group + 1].after.push_back(beginning + 1);
  }

  const auto sorted = worldkeep::Order(nodes);
  WK_RETURN_IF_ERROR(At("systems", sorted.status()));
  std::vector<System*> order;
  for (const size_t node : *sorted) {
    System& system = systems_[node / 2];
    if (node % 2 == 1 || !system.run_) continue;
    if (!order.empty() && order.back()->phase_ > system.phase_) {
      return Invalid("{} has to run after {}, which is in a later phase", system.name_,
                     order.back()->name_);
    }
    order.push_back(&system);
  }
  return order;
}

absl::Status Schedule::CheckWriters() const {
  for (const System& owner : systems_) {
    for (const detail::ComponentDefinition* component : owner.owns_) {
      for (const System& other : systems_) {
        const auto declared = std::ranges::count(other.owns_, component) +
                              std::ranges::count(other.writes_, component);
        if (&other == &owner || declared == 0) continue;
        return Invalid("{} owns component {}, and {} writes it too; emit a change entity instead",
                       owner.name_, component->name, other.name_);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status Schedule::Start(Duration fixed_step) {
  if (started_) return FailedPrecondition("the schedule has already started");
  if (fixed_step <= Duration()) return Invalid("the fixed step must be positive");
  WK_ASSIGN_OR_RETURN(order_, Sort());
  WK_RETURN_IF_ERROR(CheckWriters());
  sorted_ = systems_.size();
  fixed_step_ = fixed_step;
  started_ = true;
  for (const System* system : order_) {
    if (system->on_start_) RunLocked(system->on_start_);
  }
  return absl::OkStatus();
}

void Schedule::Stop() {
  if (!std::exchange(started_, false)) return;
  for (const System* system : std::views::reverse(order_)) {
    if (system->on_stop_) RunLocked(system->on_stop_);
  }
}

void Schedule::RunLocked(absl::FunctionRef<void()> work, size_t first_store) {
  if (first_store == stores_.size()) return work();
  {
    const detail::AnyStore::Lock lock(*stores_[first_store]);
    RunLocked(work, first_store + 1);
  }
  // The commands of one store may queue more for another.
  while (std::ranges::any_of(stores_, &detail::AnyStore::PlayBack)) {
  }
}

void Schedule::RunPhase(Phase phase, Duration elapsed) {
  for (System* system : order_) {
    if (system->phase_ != phase || std::ranges::count(system->modes_, mode_) == 0) continue;
    if (!system->Advance(elapsed)) continue;
    const Duration since = std::exchange(system->since_run_, {});
    RunLocked([&] { system->run_({since, Seconds(since), tick_}); });
  }
}

absl::Status Schedule::Run(Duration elapsed) {
  if (!started_) return FailedPrecondition("the schedule has not started");
  RunPhase(Phase::kPreUpdate, elapsed);
  for (toward_fixed_step_ += elapsed; toward_fixed_step_ >= fixed_step_;
       toward_fixed_step_ -= fixed_step_) {
    RunPhase(Phase::kFixedUpdate, fixed_step_);
  }
  RunPhase(Phase::kUpdate, elapsed);
  RunPhase(Phase::kLateUpdate, elapsed);
  ++tick_;
  if (sorted_ == systems_.size()) return absl::OkStatus();
  return FailedPrecondition("{} was added too late to run; stop the schedule and start it again",
                            systems_[sorted_].name_);
}

}  // namespace worldkeep
