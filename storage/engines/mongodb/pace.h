// Which link reads and writes use. A call that gets no answer in time may have met a dead
// connection, a silent server, or just much work. New connections with twice the timeout answer all
// three, and after a while the first link is used again. Threads may share it.
#pragma once

#include <chrono>
#include <mutex>

#include "worldkeep/storage/engines/mongodb/link.h"

namespace worldkeep::mongodb {

class Pace {
 public:
  explicit Pace(const std::shared_ptr<Link>& first) : first_(first), current_(first) {}

  std::shared_ptr<Link> link();
  // A call on that link has waited for the whole of its timeout.
  void Slow(const Link& link);

 private:
  const std::shared_ptr<Link> first_;
  std::mutex mutex_;  // guards the rest
  std::shared_ptr<Link> current_;
  std::chrono::steady_clock::time_point slowed_;
};

}  // namespace worldkeep::mongodb
