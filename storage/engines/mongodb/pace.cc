#include "storage/engines/mongodb/pace.h"

#include <algorithm>
#include <utility>

namespace worldkeep::mongodb {
namespace {

absl::StatusOr<std::shared_ptr<Link>> Slower(const Link& link) {
  // MongoDB ends a transaction after so long.
  const auto longest = std::max<std::chrono::milliseconds>(std::chrono::minutes(1), link.timeout());
  return link.WithTimeout(std::min(4 * link.timeout(), longest));
}

}  // namespace

std::shared_ptr<Link> Pace::link(Work work) {
  constexpr std::chrono::minutes kSlowFor(1);
  std::shared_ptr<Link> ending;  // which may take a while, so not under the lock
  const std::lock_guard lock(mutex_);
  if (current_ != first_ && std::chrono::steady_clock::now() > slowed_ + kSlowFor)
    ending = std::exchange(current_, first_);
  if (work == Work::kLight || current_ != first_) return current_;
  if (!for_heavy_) for_heavy_ = Slower(*first_).value_or(nullptr);
  return for_heavy_ ? for_heavy_ : first_;
}

void Pace::Slow(const Link& link) {
  const std::lock_guard lock(mutex_);
  if (current_.get() != &link && current_ != first_) return;  // another thread has seen to it
  current_ = Slower(link).value_or(current_);
  slowed_ = std::chrono::steady_clock::now();
}

}  // namespace worldkeep::mongodb
