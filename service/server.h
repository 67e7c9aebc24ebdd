// Serves a universe over gRPC. It only translates: every rule lives in storage.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}

namespace worldkeep {

class Universe;

class Server {
 public:
  // `listen` is HOST:PORT, where port 0 takes any that is free. Without it, only Channel reaches
  // the server. The universe must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Universe& universe,
                                                       const std::optional<std::string>& listen);

  // Gives running calls a few seconds to finish, then cancels them.
  ~Server();

  // HOST:PORT, with the port that was taken.
  const std::string& address() const;

  // A channel that needs no socket.
  std::shared_ptr<grpc::Channel> Channel();

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace worldkeep
