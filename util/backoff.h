// How long to wait, in real time, before trying again after a transient fault.
#pragma once

#include <algorithm>
#include <chrono>
#include <stop_token>

#include "util/mutex.h"

namespace worldkeep {

// `failures` counts from 1.
constexpr std::chrono::milliseconds Backoff(int failures) {
  return std::chrono::milliseconds(std::min(10 << std::min(failures, 10), 2000));
}

inline void WaitOrStop(std::chrono::nanoseconds time, const std::stop_token& stop) {
  const auto until = std::chrono::steady_clock::now() + time;
  Mutex mutex;
  CondVar stopped;
  const std::stop_callback wake(stop, [&] {
    const MutexLock lock(mutex);
    stopped.NotifyOne();
  });
  MutexLock lock(mutex);
  while (!stop.stop_requested() && stopped.WaitUntil(lock, until)) continue;
}

}  // namespace worldkeep
