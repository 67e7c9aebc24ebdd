// The result of work that runs on another thread. A future has one owner, who takes the result
// once: by Get or by Then. Dropping a future leaves the work running.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>
#include <variant>

#include "absl/status/statusor.h"

namespace worldkeep {

// Runs tasks somewhere, such as on a world's thread. Execute is called from any thread.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void Execute(std::function<void()> task) = 0;
};

// The value of a future that only succeeds or fails.
using Done = std::monostate;

namespace detail {

template <class T>
class FutureState {
 public:
  // Only the first call counts.
  void Complete(absl::StatusOr<T> result) {
    std::unique_lock lock(mutex_);
    if (std::exchange(ready_, true)) return;
    result_ = std::move(result);
    const std::function<void()> next = std::exchange(next_, nullptr);
    lock.unlock();
    completed_.notify_all();
    if (next) next();
  }

  void WhenReady(std::function<void()> next) {
    std::unique_lock lock(mutex_);
    if (!ready_) {
      next_ = std::move(next);
      return;
    }
    lock.unlock();
    next();
  }

  bool WaitFor(std::chrono::nanoseconds time) {
    std::unique_lock lock(mutex_);
    if (ready_ || time.count() <= 0) return ready_;
    return completed_.wait_for(lock, time, [this] { return ready_; });
  }

  absl::StatusOr<T> Take() {
    std::unique_lock lock(mutex_);
    completed_.wait(lock, [this] { return ready_; });
    return std::exchange(result_, absl::FailedPreconditionError("the result was already taken"));
  }

  std::stop_source& stop() { return stop_; }

 private:
  std::stop_source stop_;
  std::mutex mutex_;  // guards all below
  std::condition_variable completed_;
  bool ready_ = false;
  absl::StatusOr<T> result_;
  std::function<void()> next_;
};

}  // namespace detail

template <class T>
class Future {
 public:
  explicit Future(std::shared_ptr<detail::FutureState<T>> state) : state_(std::move(state)) {}
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;

  static Future Ready(absl::StatusOr<T> result) {
    auto state = std::make_shared<detail::FutureState<T>>();
    state->Complete(std::move(result));
    return Future(std::move(state));
  }

  // Waits for the result.
  absl::StatusOr<T> Get() { return state_->Take(); }

  // Returns whether the result is ready.
  bool WaitFor(std::chrono::nanoseconds time) const { return state_->WaitFor(time); }
  bool ready() const { return WaitFor({}); }

  // Calls `next` with the result, on `executor`, which must live until then.
  void Then(Executor& executor, std::function<void(absl::StatusOr<T>)> next) {
    state_->WhenReady([&executor, state = state_, next = std::move(next)] {
      executor.Execute([state, next] { next(state->Take()); });
    });
  }

  // Asks the work to stop, and does not wait. The result is then CANCELLED, unless the work had
  // gone too far to stop.
  void Cancel() { state_->stop().request_stop(); }

 private:
  std::shared_ptr<detail::FutureState<T>> state_;
};

}  // namespace worldkeep
