// A limit that all clients draw on, each up to its share. Threads may share it.
#pragma once

#include <atomic>
#include <map>
#include <string>

#include "util/client_id.h"
#include "util/mutex.h"

namespace worldkeep {

class Shares {
 public:
  // What one call has taken. One thread at a time uses it.
  class Part {
   public:
    Part(Shares& shares, ClientId client) : shares_(shares), client_(std::move(client)) {}
    Part(const Part&) = delete;
    Part& operator=(const Part&) = delete;
    ~Part() { Resize(0); }

    size_t amount() const { return amount_; }
    // Returns false, and changes nothing, if there is no room.
    bool Resize(size_t amount, bool may_lie_outside = false);

   private:
    Shares& shares_;
    ClientId client_;
    size_t amount_ = 0;
    bool outside_ = false;  // it is the one that does not count
  };

  // One large part at a time may lie outside it, so that no call is too large ever to get its turn.
  explicit Shares(size_t limit) : limit_(limit) {}

  size_t taken() const { return taken_; }
  // More is taken than one connection can have.
  bool crowded() const { return inside_ > limit_ / 8 * 5; }
  // Rises whenever a connection that has little is refused.
  uint64_t starvings() const { return starvings_; }

 private:
  void Count(const ClientId& client, size_t from, size_t to) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t limit_;
  std::atomic<size_t> taken_ = 0;  // with the part outside
  std::atomic<uint64_t> starvings_ = 0;
  Mutex mutex_;
  bool room_outside_ ABSL_GUARDED_BY(mutex_) = true;
  std::atomic<size_t> inside_ = 0;  // is written with the mutex
  std::map<std::string, size_t> by_token_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, size_t> by_connection_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
