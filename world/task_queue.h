// The tasks that wait for a world's thread. Threads may share it.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "util/mutex.h"
#include "worldkeep/chunks/future.h"

namespace worldkeep {

class TaskQueue final : public Executor {
 public:
  using Task = std::function<void()>;

  // Returns false, and drops the task, once the queue is closed.
  bool Post(Task task) {
    const MutexLock lock(mutex_);
    if (!closed_) tasks_.push_back(std::move(task));
    return !closed_;
  }
  void Execute(Task task) override { Post(std::move(task)); }

  std::vector<Task> Take() {
    const MutexLock lock(mutex_);
    return std::exchange(tasks_, {});
  }

  // Those already posted can still be taken.
  void Close() {
    const MutexLock lock(mutex_);
    closed_ = true;
  }

 private:
  Mutex mutex_;
  std::vector<Task> tasks_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace worldkeep
