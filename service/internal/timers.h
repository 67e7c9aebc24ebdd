// Runs callbacks after a delay, on one thread. Threads may share it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

namespace worldkeep {

class Timers {
 public:
  // Once the result is dropped, `callback` is not running and will not run.
  std::shared_ptr<void> After(std::chrono::milliseconds delay, std::function<void()> callback);

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);

  // Held while a callback runs, which may drop its own timer.
  std::recursive_mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::pair<Clock::time_point, uint64_t>, std::function<void()>> due_;
  uint64_t count_ = 0;
  Clock::time_point sleeps_until_;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

}  // namespace worldkeep
