// How long to wait, in real time, before trying a passing fault again.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace worldkeep {

// `failures` counts from 1.
constexpr std::chrono::milliseconds Backoff(int failures) {
  return std::chrono::milliseconds(std::min(10 << std::min(failures, 10), 2000));
}

inline void WaitOrStop(std::chrono::nanoseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

}  // namespace worldkeep
