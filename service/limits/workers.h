// The threads that do the steps of calls, since gRPC's own must not wait for the disk. Heavy work
// goes to threads of low priority. Threads may share it.
#pragma once

#include <chrono>

#include "service/limits/fair_pool.h"
#include "service/limits/lane.h"
#include "util/mutex.h"

namespace worldkeep {

class Workers {
 public:
  Workers();
  ~Workers();

  // `heavy` says that it is known to be. Otherwise the connection's last steps tell.
  void Run(Lane lane, const ClientId& client, bool heavy, std::function<void()> step);

 private:
  using Clock = std::chrono::steady_clock;

  // What a connection's steps have cost lately.
  struct RecentCost {
    Clock::time_point last{};
    // Its reads and its costly writes move these on, by a multiple of their processor time.
    Clock::time_point reads_paid{};
    Clock::time_point writes_paid{};
  };

  RecentCost& RecentCostOf(const ClientId& client) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Whether its next step may run at normal priority.
  bool IsLight(Lane lane, const ClientId& client);
  void Measure(Lane lane, const ClientId& client, const std::function<void()>& step);

  Mutex mutex_;
  std::map<std::string, RecentCost> recent_costs_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point swept_ ABSL_GUARDED_BY(mutex_) = {};

  FairPool reads_;
  FairPool writes_;
  FairPool heartbeats_;
  FairPool maintenance_;
  FairPool heavy_reads_;
  FairPool heavy_writes_;
};

}  // namespace worldkeep
