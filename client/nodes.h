// The nodes that a client may call, and the one that it calls now. Threads may share it.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <typeindex>
#include <vector>

namespace grpc {
class Channel;
}

namespace worldkeep {

class Nodes {
 public:
  using Dial = std::function<std::shared_ptr<grpc::Channel>(const std::string& address)>;

  // An empty address stands for a channel within the process.
  Nodes(std::vector<std::string> addresses, Dial dial);

  // Rises with each change of the node.
  uint64_t turn() const;
  // A call of that turn got no answer, or that of a node which stands by and names a leader.
  void MoveOn(uint64_t turn, const std::optional<std::string>& leader);
  // How often one has said that it stands by.
  uint64_t standby_answers() const;
  // Comes before each call, and gives a broken connection a moment to mend: a call does not wait,
  // but fails at once. Stubs stay valid for as long as the result is held.
  std::shared_ptr<const void> Reconnect();

  // Made when it is first needed.
  template <class Stub>
  Stub& stub() {
    const std::lock_guard lock(mutex_);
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

  void Attend(const std::stop_token& stop) const;

  const std::vector<std::string> given_;
  const Dial dial_;
  mutable std::mutex mutex_;  // guards the rest
  std::map<std::string, Node> nodes_;
  std::string current_;
  size_t last_given_ = 0;
  bool pointed_to_ = false;
  uint64_t turn_ = 0;
  uint64_t standby_answers_ = 0;
  const std::shared_ptr<const void> hold_ = std::make_shared<char>();  // each call has a copy
  std::jthread attendant_;
};

}  // namespace worldkeep
