#include "util/thread_pool.h"

#include <algorithm>
#include <atomic>

namespace worldkeep {

ThreadPool::ThreadPool(int threads) {
  for (int i = 0; i < threads; ++i) threads_.emplace_back([this] { Work(); });
}

void ThreadPool::Finish() {
  {
    const MutexLock lock(mutex_);
    closing_ = true;
  }
  changed_.NotifyAll();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
}

void ThreadPool::Execute(std::function<void()> task) {
  const MutexLock lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.NotifyOne();
}

size_t ThreadPool::queued() const {
  const MutexLock lock(mutex_);
  return tasks_.size();
}

void ThreadPool::Work() {
  while (true) {
    MutexLock lock(mutex_);
    while (!closing_ && tasks_.empty()) changed_.Wait(lock);
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.Unlock();
    task();
  }
}

void ClosableExecutor::Execute(std::function<void()> task) {
  const MutexLock lock(mutex_);
  if (executor_ != nullptr) executor_->Execute(std::move(task));
}

void ClosableExecutor::Close() {
  const MutexLock lock(mutex_);
  executor_ = nullptr;
}

void ParallelFor(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::jthread> helpers;
  const size_t threads = std::min<size_t>(count, std::thread::hardware_concurrency());
  while (helpers.size() + 1 < threads) helpers.emplace_back(drain);
  drain();
}

}  // namespace worldkeep
