// The threads that do the steps of calls, since gRPC's own must not wait for the disk. Heavy work
// goes to threads that yield to the others. Threads may share it.
#pragma once

#include <chrono>
#include <memory>

#include "service/limits/fair_pool.h"
#include "service/limits/lane.h"
#include "util/mutex.h"

namespace worldkeep {

class Workers {
 public:
  Workers();
  ~Workers();

  // `heavy` says that it is known to be. Otherwise the connection's last steps tell.
  void Run(Lane lane, const ClientId& party, bool heavy, std::function<void()> step);

 private:
  using Clock = std::chrono::steady_clock;

  // What a connection's steps have cost of late.
  struct Habit {
    Clock::time_point last{};
    // Its reads and its costly writes move these on, by a multiple of their processor time.
    Clock::time_point reads_paid{};
    Clock::time_point writes_paid{};
  };

  Habit& HabitOf(const ClientId& party) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Whether its next step may run at normal priority.
  bool IsLight(Lane lane, const ClientId& party);
  void Measure(Lane lane, const ClientId& party, const std::function<void()>& step);

  Mutex mutex_;
  std::map<std::string, Habit> habits_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point swept_ ABSL_GUARDED_BY(mutex_){};

  FairPool reads_;
  FairPool writes_;
  FairPool heartbeats_;
  FairPool upkeep_;
  FairPool heavy_reads_;
  FairPool heavy_writes_;
};

}  // namespace worldkeep
