// Wall-clock times, as history and backups record them.
#pragma once

#include <chrono>
#include <cstdint>

namespace worldkeep {

using WallTime = std::chrono::sys_time<std::chrono::microseconds>;

inline WallTime WallTimeOf(int64_t unix_micros) {
  return WallTime(std::chrono::microseconds(unix_micros));
}
inline int64_t UnixMicros(WallTime time) { return time.time_since_epoch().count(); }
inline WallTime WallNow() {
  return floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

}  // namespace worldkeep
