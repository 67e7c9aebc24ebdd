// Accepts the connections to one address. gRPC's own listener takes them until no file can be
// opened, and then stops for good.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

class Acceptor {
 public:
  // Gets the listening socket, and takes over the new one.
  using Take = std::function<void(int listener, int socket)>;
  using Log = std::function<void(const Document& event)>;

  // HOST:PORT, or unix-abstract:NAME.
  static absl::StatusOr<std::unique_ptr<Acceptor>> Bind(const std::string& address);
  ~Acceptor();

  int port() const { return port_; }

  // Beyond `most` connections, it closes the least used ones of the host that has most.
  void Start(size_t most, Take take, Log log);

 private:
  struct Connection;

  Acceptor();
  void Run(size_t most, const Take& take, const Log& log);
  // Returns how many it has closed.
  size_t MakeRoom(size_t most);

  std::vector<int> listeners_;
  int port_ = 0;
  std::vector<Connection> connections_;  // some may have ended
  std::thread thread_;
};

}  // namespace worldkeep
