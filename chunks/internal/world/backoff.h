// How long to wait, in real time, before trying a passing fault again.
#pragma once

#include <algorithm>
#include <chrono>

namespace worldkeep {

// `failures` counts from 1.
constexpr std::chrono::milliseconds Backoff(int failures) {
  return std::chrono::milliseconds(std::min(10 << std::min(failures, 10), 2000));
}

}  // namespace worldkeep
