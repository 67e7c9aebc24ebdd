// The nodes that a client may call, and the one that it calls now. Threads may share it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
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
  Nodes(std::vector<std::string> addresses, Dial dial)
      : given_(std::move(addresses)), dial_(std::move(dial)), current_(given_.front()) {}

  // Rises with each change of the node.
  uint64_t turn() const;
  // A call of that turn got no answer, or that of a node which stands by and names a leader.
  void MoveOn(uint64_t turn, const std::optional<std::string>& leader);
  // How often one has said that it stands by.
  uint64_t standby_answers() const;
  // Gives a broken connection a moment to mend. gRPC works on one only while a thread waits in it,
  // and otherwise every five seconds; a call does not wait, but fails at once.
  void Reconnect() const;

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
  };

  const std::vector<std::string> given_;
  const Dial dial_;
  mutable std::mutex mutex_;  // guards the rest
  std::map<std::string, Node> nodes_;
  std::string current_;
  size_t last_given_ = 0;
  bool pointed_to_ = false;
  uint64_t turn_ = 0;
  uint64_t standby_answers_ = 0;
};

}  // namespace worldkeep
