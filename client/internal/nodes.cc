#include "worldkeep/client/internal/nodes.h"

#include <grpcpp/channel.h>

namespace worldkeep {

uint64_t Nodes::turn() const {
  const std::lock_guard lock(mutex_);
  return turn_;
}

uint64_t Nodes::standby_answers() const {
  const std::lock_guard lock(mutex_);
  return standby_answers_;
}

void Nodes::Reconnect() const {
  constexpr std::chrono::milliseconds kMoment(50);
  std::unique_lock lock(mutex_);
  const auto node = nodes_.find(current_);
  if (current_.empty() || node == nodes_.end()) return;
  grpc::Channel& channel = *node->second.channel;
  lock.unlock();
  if (channel.GetState(false) != GRPC_CHANNEL_TRANSIENT_FAILURE) return;
  channel.WaitForStateChange(GRPC_CHANNEL_TRANSIENT_FAILURE,
                             std::chrono::system_clock::now() + kMoment);
}

// After a leader that was named, it goes on round those that were given: the name may be out of
// date, or not reach the node from here.
void Nodes::MoveOn(uint64_t turn, const std::optional<std::string>& leader) {
  constexpr size_t kMaxNodes = 256;
  const std::lock_guard lock(mutex_);
  if (leader) ++standby_answers_;
  if (turn != turn_) return;
  ++turn_;
  pointed_to_ = !pointed_to_ && !leader.value_or("").empty() &&
                (nodes_.size() < kMaxNodes || nodes_.contains(*leader));
  current_ = pointed_to_ ? *leader : given_[++last_given_ % given_.size()];
}

}  // namespace worldkeep
