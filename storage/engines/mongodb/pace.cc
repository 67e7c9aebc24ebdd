#include "worldkeep/storage/engines/mongodb/pace.h"

#include <algorithm>
#include <utility>

namespace worldkeep::mongodb {

std::shared_ptr<Link> Pace::link() {
  constexpr std::chrono::minutes kSlowFor(1);
  std::shared_ptr<Link> ending;  // which may take a while, so not under the lock
  const std::lock_guard lock(mutex_);
  if (current_ != first_ && std::chrono::steady_clock::now() > slowed_ + kSlowFor)
    ending = std::exchange(current_, first_);
  return current_;
}

void Pace::Slow(const Link& link) {
  // MongoDB ends a transaction after so long.
  const auto longest = std::max<std::chrono::milliseconds>(std::chrono::minutes(1), link.timeout());
  const std::lock_guard lock(mutex_);
  if (current_.get() != &link) return;
  current_ = link.WithTimeout(std::min(2 * link.timeout(), longest)).value_or(current_);
  slowed_ = std::chrono::steady_clock::now();
}

}  // namespace worldkeep::mongodb
