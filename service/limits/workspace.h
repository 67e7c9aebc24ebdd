// The memory that calls unpack, edit and encode in. A step that needs much of it waits its turn, so
// none is refused for what others do. Threads may share it.
#pragma once

#include <atomic>
#include <deque>

#include "service/limits/thread_time.h"
#include "util/mutex.h"
#include "util/working_memory.h"

namespace worldkeep {

class Workspace {
 public:
  // What one step has of it, from the most that it has needed until its end.
  class Use final : public StepObserver {
   public:
    explicit Use(Workspace& space) : space_(space) {}
    ~Use() override;

    // For what stays beside the work on each object: the request.
    void Keep(size_t bytes);
    void Need(size_t bytes) override;
    void Prepared() override;

   private:
    Workspace& space_;
    const std::chrono::nanoseconds start_ = ThreadTime();
    size_t kept_ = 0;
    size_t taken_ = 0;
  };

  explicit Workspace(size_t limit) : limit_(limit) {}

  size_t taken() const { return taken_; }

 private:
  const size_t limit_;
  Mutex mutex_;
  CondVar changed_;
  std::deque<const Use*> line_ ABSL_GUARDED_BY(mutex_);
  std::atomic<size_t> taken_ = 0;  // is written with the mutex
  size_t taken_in_line_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace worldkeep
