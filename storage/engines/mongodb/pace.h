// Which connection reads and writes use. A call that gets no answer in time may have met a dead
// socket, a silent server, or just much work. A new connection with four times the timeout helps
// with all three, and after a while the first is used again. Threads may share it.
#pragma once

#include <chrono>

#include "storage/engines/mongodb/connection.h"
#include "util/mutex.h"

namespace worldkeep::mongodb {

// Heavy work gets the longer timeout from the start, since making it twice would slow a busy
// cluster further.
enum class Work : uint8_t { kLight, kHeavy };

class Pace {
 public:
  explicit Pace(const std::shared_ptr<Connection>& first) : first_(first), current_(first) {}

  std::shared_ptr<Connection> connection(Work work);
  // A call on that connection has waited for the whole of its timeout.
  void Slow(const Connection& connection);

 private:
  const std::shared_ptr<Connection> first_;
  Mutex mutex_;
  std::shared_ptr<Connection> current_ ABSL_GUARDED_BY(mutex_);
  std::shared_ptr<Connection> for_heavy_ ABSL_GUARDED_BY(mutex_);
  std::chrono::steady_clock::time_point slowed_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep::mongodb
