// The memory that calls unpack, edit and encode in. A step that needs much of it waits its turn, so
// none is refused for what others do. Threads may share it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "service/limits/thread_time.h"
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
  std::mutex mutex_;  // guards the writing of all below
  std::condition_variable changed_;
  std::deque<const Use*> line_;
  std::atomic<size_t> taken_ = 0;
  size_t taken_in_line_ = 0;
};

}  // namespace worldkeep
