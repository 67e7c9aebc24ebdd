// Running work on other threads. Threads may share each of these.
#pragma once

#include <deque>
#include <functional>
#include <thread>
#include <vector>

#include "util/mutex.h"
#include "worldkeep/chunks/future.h"

namespace worldkeep {

// A fixed number of threads that start tasks in the order given.
// It is not a library's, so that games need no further dependency.
class ThreadPool final : public Executor {
 public:
  explicit ThreadPool(int threads);
  ~ThreadPool() override { Finish(); }

  // Runs every task that is queued, and those that they queue. Later ones are never run.
  void Finish();

  void Execute(std::function<void()> task) override;

  // Tasks that have not started.
  size_t queued() const;

 private:
  void Work();

  mutable Mutex mutex_;
  CondVar changed_;
  std::deque<std::function<void()>> tasks_ ABSL_GUARDED_BY(mutex_);
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::thread> threads_;
};

// Forwards tasks to an executor that its callers may outlive. Once closed, it drops them.
class ClosableExecutor final : public Executor {
 public:
  explicit ClosableExecutor(Executor& executor) : executor_(&executor) {}

  void Execute(std::function<void()> task) override;
  void Close();

 private:
  Mutex mutex_;
  Executor* executor_ ABSL_GUARDED_BY(mutex_);
};

// `work` returns an absl::StatusOr<T>.
template <class T, class Work>
Future<T> RunOn(Executor& executor, Work work) {
  auto state = std::make_shared<detail::FutureState<T>>();
  executor.Execute([state, work = std::move(work)]() mutable {
    state->Complete(state->stop().stop_requested() ? absl::CancelledError() : work());
  });
  return Future<T>(state);
}

// Calls `work` with each index below `count`, on as many threads as there are cores.
void ParallelFor(size_t count, const std::function<void(size_t)>& work);

}  // namespace worldkeep
