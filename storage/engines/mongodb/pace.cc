#include "storage/engines/mongodb/pace.h"

#include <algorithm>
#include <utility>

namespace worldkeep::mongodb {
namespace {

absl::StatusOr<std::shared_ptr<Connection>> Slower(const Connection& connection) {
  // MongoDB ends a transaction after so long.
  const auto longest =
      std::max<std::chrono::milliseconds>(std::chrono::minutes(1), connection.timeout());
  return connection.WithTimeout(std::min(4 * connection.timeout(), longest));
}

}  // namespace

std::shared_ptr<Connection> Pace::connection(Work work) {
  constexpr std::chrono::minutes kSlowFor(1);
  std::shared_ptr<Connection> ending;  // closed after the lock is released, since that is slow
  const MutexLock lock(mutex_);
  if (current_ != first_ && std::chrono::steady_clock::now() > slowed_ + kSlowFor)
    ending = std::exchange(current_, first_);
  if (work == Work::kLight || current_ != first_) return current_;
  if (!for_heavy_) for_heavy_ = Slower(*first_).value_or(nullptr);
  return for_heavy_ ? for_heavy_ : first_;
}

void Pace::Slow(const Connection& connection) {
  const MutexLock lock(mutex_);
  if (current_.get() != &connection && current_ != first_) return;  // another thread has seen to it
  current_ = Slower(connection).value_or(current_);
  slowed_ = std::chrono::steady_clock::now();
}

}  // namespace worldkeep::mongodb
