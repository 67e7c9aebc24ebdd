#include "service/calls/timers.h"

namespace worldkeep {

std::shared_ptr<void> Timers::Every(std::chrono::milliseconds period,
                                    std::function<void()> callback) {
  const auto timer =
      std::make_shared<Timer>(Timer{period, std::move(callback), Clock::now() + period});
  const std::lock_guard lock(mutex_);
  due_.emplace(timer->due, timer);
  if (timer->due < sleeps_until_) changed_.notify_one();
  return {this, [timer](Timers* self) {
            const std::lock_guard relock(self->mutex_);
            self->due_.erase({timer->due, timer});
          }};
}

void Timers::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto next = [this] {
    return due_.empty() ? Clock::time_point::max() : due_.begin()->first;
  };
  while (!stop.stop_requested()) {
    while (next() <= Clock::now()) {
      const std::shared_ptr<Timer> timer = due_.extract(due_.begin()).value().second;
      timer->due = Clock::now() + std::max(timer->period, std::chrono::milliseconds(10));
      due_.emplace(timer->due, timer);
      timer->callback();
    }
    sleeps_until_ = std::min(next(), Clock::now() + std::chrono::seconds(1));
    changed_.wait_until(lock, stop, sleeps_until_, [&] { return next() < sleeps_until_; });
  }
}

}  // namespace worldkeep
