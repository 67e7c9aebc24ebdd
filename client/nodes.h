// The nodes that a client may call, and the one that it calls now. Threads may share it.
#pragma once

#include <grpcpp/channel.h>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <typeindex>
#include <vector>

#include "util/mutex.h"

namespace worldkeep {

class Nodes {
 public:
  using Dial = std::function<std::shared_ptr<grpc::Channel>(const std::string& address)>;

  // An empty address stands for a channel within the process.
  Nodes(std::vector<std::string> addresses, Dial dial);

  // Rises with each change of the node.
  uint64_t turn() const;
  // Changes node, after a call of that turn got no answer or was sent to `leader` by a standby.
  void MoveOn(uint64_t turn, const std::optional<std::string>& leader);
  // How often a node has answered that it is a standby.
  uint64_t standby_answers() const;
  // Call before each attempt. It waits briefly for a broken connection to recover, since a call on
  // one fails at once. Stubs stay valid for as long as the result is held.
  std::shared_ptr<const void> Reconnect();

  // Made when it is first needed.
  template <class Stub>
  Stub& stub() {
    const MutexLock lock(mutex_);
    Node& node = nodes_[current_];
    if (!node.channel) node.channel = dial_(current_);
    std::shared_ptr<void>& kept = node.stubs[typeid(Stub)];
    if (!kept) kept = std::make_shared<Stub>(node.channel);
    return *static_cast<Stub*>(kept.get());
  }

 private:
  struct Node {
    std::shared_ptr<grpc::Channel> channel;
    std::map<std::type_index, std::shared_ptr<void>> stubs;
    std::optional<std::chrono::steady_clock::time_point> failing_since;
  };

  void PollConnections(const std::stop_token& stop) const;

  const std::vector<std::string> given_;
  const Dial dial_;
  mutable Mutex mutex_;
  std::map<std::string, Node> nodes_ ABSL_GUARDED_BY(mutex_);
  std::string current_ ABSL_GUARDED_BY(mutex_);
  size_t last_given_ ABSL_GUARDED_BY(mutex_) = 0;
  bool follows_leader_ ABSL_GUARDED_BY(mutex_) = false;
  uint64_t turn_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t standby_answers_ ABSL_GUARDED_BY(mutex_) = 0;
  const std::shared_ptr<const void> hold_ = std::make_shared<char>();  // each call has a copy
  std::jthread poller_;
};

}  // namespace worldkeep
