// Runs callbacks at intervals, on one thread. Threads may share it.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <thread>

#include "util/mutex.h"

namespace worldkeep {

class Timers {
 public:
  ~Timers();

  // Once the result is dropped, `callback` is not running and will not run again. It may drop its
  // own timer.
  std::shared_ptr<void> Every(std::chrono::milliseconds period, std::function<void()> callback);

 private:
  using Clock = std::chrono::steady_clock;

  struct Timer {
    std::chrono::milliseconds period;
    std::function<void()> callback;
    Clock::time_point due;
  };

  void Cancel(const std::shared_ptr<Timer>& timer);
  void Run();

  Mutex mutex_;
  CondVar changed_;
  CondVar returned_;
  std::set<std::pair<Clock::time_point, std::shared_ptr<Timer>>> due_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<Timer> running_ ABSL_GUARDED_BY(mutex_);
  Clock::time_point sleeps_until_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_{[this] { Run(); }};
};

}  // namespace worldkeep
