#include "service/calls/timers.h"

namespace worldkeep {

std::shared_ptr<void> Timers::Every(std::chrono::milliseconds period,
                                    std::function<void()> callback) {
  const auto timer =
      std::make_shared<Timer>(Timer{period, std::move(callback), Clock::now() + period});
  const MutexLock lock(mutex_);
  due_.emplace(timer->due, timer);
  if (timer->due < sleeps_until_) changed_.NotifyOne();
  return {this, [timer](Timers* self) { self->Cancel(timer); }};
}

void Timers::Cancel(const std::shared_ptr<Timer>& timer) {
  MutexLock lock(mutex_);
  due_.erase({timer->due, timer});
  while (running_ == timer && std::this_thread::get_id() != thread_.get_id()) returned_.Wait(lock);
}

void Timers::Run() {
  MutexLock lock(mutex_);
  while (!closing_) {
    const Clock::time_point now = Clock::now();
    const Clock::time_point next = due_.empty() ? Clock::time_point::max() : due_.begin()->first;
    if (next > now) {
      sleeps_until_ = std::min(next, now + std::chrono::seconds(1));
      changed_.WaitUntil(lock, sleeps_until_);
      continue;
    }
    const std::shared_ptr<Timer> timer = due_.extract(due_.begin()).value().second;
    timer->due = now + std::max(timer->period, std::chrono::milliseconds(10));
    due_.emplace(timer->due, timer);
    running_ = timer;
    lock.Unlock();
    timer->callback();
    lock.Lock();
    running_ = nullptr;
    returned_.NotifyAll();
  }
}

Timers::~Timers() {
  MutexLock lock(mutex_);
  closing_ = true;
  changed_.NotifyOne();
  lock.Unlock();
  thread_.join();
}

}  // namespace worldkeep
