// Serves a universe over gRPC. It checks tokens and caps, and otherwise only translates: every rule
// about data lives in storage.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "storage/event_sink.h"

namespace grpc {
class Channel;
}

namespace worldkeep {

class Certificate;
class Universe;

struct ServerOptions {
  // HOST:PORT, where port 0 takes any that is free.
  std::optional<std::string> listen{};
  // With one, it speaks TLS.
  std::shared_ptr<const Certificate> certificate{};
  // Otherwise a call needs a token only while the universe has any.
  bool always_needs_token = false;
  // For whoever can read the data directory: a local address without TLS, and an admin's secret.
  struct AdminSocket {
    std::string address;
    std::string secret;
  };
  // HOST:PORT for Prometheus.
  std::optional<std::string> metrics{};

  size_t max_streams = 4096;
  // For all that calls hold: requests, answers, and what is unpacked for them.
  size_t max_call_bytes = size_t{1} << 30;

  EventSink log = [](const Document&) {};
  // Fails for good once the universe may have moved on at another node. Then so does every call.
  // It runs on any thread, and must not block.
  std::function<absl::Status()> leads = absl::OkStatus;
  std::optional<AdminSocket> admin_socket{};

  // Otherwise only Channel reaches it, and needs no token, and no job is taken up unasked.
  bool is_shared() const { return listen || admin_socket; }
};

class Server {
 public:
  // The universe must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Universe& universe,
                                                       const ServerOptions& options);

  // Ends the calls that wait, gives the others a few seconds to finish, then cancels them.
  ~Server();

  // HOST:PORT, with the port that was taken. Empty if there is none.
  const std::string& address() const;
  const std::string& metrics_address() const;

  // A channel that needs no socket.
  std::shared_ptr<grpc::Channel> Channel();

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace worldkeep
