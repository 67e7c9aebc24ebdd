// Lets each connection have only a few large requests on their way or in memory. Flow control keeps
// the others with the client. Threads may share it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "service/limits/lane.h"
#include "util/mutex.h"

namespace worldkeep {

class Intake {
 public:
  // A heartbeat does not wait for the upload of a commit.
  using Line = std::pair<std::string, Lane>;

  // Calls `go` now, or when another leaves. Each must then leave.
  void Enter(const Line& line, std::function<void()> go) {
    MutexLock lock(mutex_);
    Queue& queue = queues_[line];
    if (queue.inside == kAtOnce) return queue.waiting.push_back(std::move(go));
    ++queue.inside;
    lock.Unlock();
    go();
  }

  void Leave(const Line& line) {
    MutexLock lock(mutex_);
    Queue& queue = queues_.at(line);
    if (queue.waiting.empty()) {
      if (--queue.inside == 0) queues_.erase(line);
      return;
    }
    const std::function<void()> go = std::move(queue.waiting.front());
    queue.waiting.pop_front();
    lock.Unlock();
    go();
  }

 private:
  static constexpr int kAtOnce = 3;

  struct Queue {
    int inside = 0;
    std::deque<std::function<void()>> waiting;
  };

  Mutex mutex_;
  std::map<Line, Queue> queues_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
