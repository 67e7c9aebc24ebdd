// Which link reads and writes use. A call that gets no answer in time may have met a dead
// connection, a silent server, or just much work. New connections with four times the timeout
// answer all three, and after a while the first link is used again. Threads may share it.
#pragma once

#include <chrono>
#include <mutex>

#include "storage/engines/mongodb/connection.h"

namespace worldkeep::mongodb {

// Heavy work gets the longer timeout from the start, since making it twice would slow a busy
// cluster further.
enum class Work : uint8_t { kLight, kHeavy };

class Pace {
 public:
  explicit Pace(const std::shared_ptr<Link>& first) : first_(first), current_(first) {}

  std::shared_ptr<Link> link(Work work);
  // A call on that link has waited for the whole of its timeout.
  void Slow(const Link& link);

 private:
  const std::shared_ptr<Link> first_;
  std::mutex mutex_;  // guards the rest
  std::shared_ptr<Link> current_;
  std::shared_ptr<Link> for_heavy_;
  std::chrono::steady_clock::time_point slowed_;
};

}  // namespace worldkeep::mongodb
