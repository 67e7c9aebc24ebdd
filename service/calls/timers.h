// Runs callbacks at intervals, on one thread. Threads may share it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <thread>

namespace worldkeep {

class Timers {
 public:
  // Once the result is dropped, `callback` is not running and will not run again.
  std::shared_ptr<void> Every(std::chrono::milliseconds period, std::function<void()> callback);

 private:
  using Clock = std::chrono::steady_clock;

  struct Timer {
    std::chrono::milliseconds period;
    std::function<void()> callback;
    Clock::time_point due;
  };

  void Run(const std::stop_token& stop);

  // Held while a callback runs, which may drop its own timer.
  std::recursive_mutex mutex_;
  std::condition_variable_any changed_;
  std::set<std::pair<Clock::time_point, std::shared_ptr<Timer>>> due_;
  Clock::time_point sleeps_until_;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace worldkeep
