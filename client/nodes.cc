#include "client/nodes.h"

#include "util/backoff.h"

namespace worldkeep {

Nodes::Nodes(std::vector<std::string> addresses, Dial dial)
    : given_(std::move(addresses)), dial_(std::move(dial)), current_(given_.front()) {
  if (!current_.empty())
    poller_ = std::jthread([this](const std::stop_token& stop) { PollConnections(stop); });
}

// gRPC works on a connection only while a thread waits in it, and otherwise every five seconds. So
// while the reader of a stream is busy, it would miss the answer to its own ping, and hang up.
void Nodes::PollConnections(const std::stop_token& stop) const {
  constexpr std::chrono::milliseconds kPause(400);
  constexpr std::chrono::milliseconds kPoll(5);
  for (WaitOrStop(kPause, stop); !stop.stop_requested(); WaitOrStop(kPause, stop)) {
    std::vector<std::shared_ptr<grpc::Channel>> channels;
    if (const MutexLock lock(mutex_); hold_.use_count() > 1) {
      for (const auto& [address, node] : nodes_) channels.push_back(node.channel);
    }
    for (const std::shared_ptr<grpc::Channel>& channel : channels) {
      if (channel->GetState(false) == GRPC_CHANNEL_READY)
        channel->WaitForStateChange(GRPC_CHANNEL_READY, std::chrono::system_clock::now() + kPoll);
    }
  }
}

uint64_t Nodes::turn() const {
  const MutexLock lock(mutex_);
  return turn_;
}

uint64_t Nodes::standby_answers() const {
  const MutexLock lock(mutex_);
  return standby_answers_;
}

std::shared_ptr<const void> Nodes::Reconnect() {
  constexpr std::chrono::milliseconds kBriefWait(50);
  constexpr std::chrono::seconds kFailingFor(3);
  MutexLock lock(mutex_);
  if (const auto found = nodes_.find(current_); !current_.empty() && found != nodes_.end()) {
    Node& node = found->second;
    const auto now = std::chrono::steady_clock::now();
    if (node.channel->GetState(false) != GRPC_CHANNEL_TRANSIENT_FAILURE) {
      node.failing_since.reset();
    } else if (hold_.use_count() == 1 && now - node.failing_since.value_or(now) > kFailingFor) {
      // gRPC looks up a name that was missing ever more rarely, in the end every two minutes.
      nodes_.erase(found);
    } else {
      node.failing_since = node.failing_since.value_or(now);
      const std::shared_ptr<grpc::Channel> channel = node.channel;
      lock.Unlock();
      channel->WaitForStateChange(GRPC_CHANNEL_TRANSIENT_FAILURE,
                                  std::chrono::system_clock::now() + kBriefWait);
      lock.Lock();
    }
  }
  return hold_;
}

// If a named leader fails too, it returns to the given addresses: the name may be out of date, or
// unreachable from here.
void Nodes::MoveOn(uint64_t turn, const std::optional<std::string>& leader) {
  constexpr size_t kMaxNodes = 256;
  const MutexLock lock(mutex_);
  if (leader) ++standby_answers_;
  if (turn != turn_) return;
  ++turn_;
  follows_leader_ = !follows_leader_ && !leader.value_or("").empty() &&
                    (nodes_.size() < kMaxNodes || nodes_.contains(*leader));
  current_ = follows_leader_ ? *leader : given_[++last_given_ % given_.size()];
}

}  // namespace worldkeep
