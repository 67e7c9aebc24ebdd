#include "worldkeep/service/internal/timers.h"

namespace worldkeep {

std::shared_ptr<void> Timers::After(std::chrono::milliseconds delay,
                                    std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  const std::pair key(Clock::now() + delay, ++count_);
  due_.emplace(key, std::move(callback));
  if (key.first < sleeps_until_) changed_.notify_one();
  return {this, [key](Timers* self) {
            const std::lock_guard relock(self->mutex_);
            self->due_.erase(key);
          }};
}

void Timers::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto next = [this] {
    return due_.empty() ? Clock::time_point::max() : due_.begin()->first.first;
  };
  while (!stop.stop_requested()) {
    while (next() <= Clock::now()) due_.extract(due_.begin()).mapped()();
    sleeps_until_ = std::min(next(), Clock::now() + std::chrono::minutes(1));
    changed_.wait_until(lock, stop, sleeps_until_, [&] { return next() < sleeps_until_; });
  }
}

}  // namespace worldkeep
