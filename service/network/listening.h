// A gRPC server at the addresses, and with the TLS, of its options.
#pragma once

#include <vector>

#include "service/server.h"

namespace grpc {
class Server;
class ServerBuilder;
}  // namespace grpc

namespace worldkeep {

class Acceptor;

std::string WithPort(const std::string& address, int port);

class Listening {
 public:
  // `prepare` registers the services.
  static absl::StatusOr<std::unique_ptr<Listening>> Start(
      const ServerOptions& options, const std::function<void(grpc::ServerBuilder&)>& prepare);
  ~Listening();

  // Takes no more connections, and cancels the calls that are left after that time.
  void Stop(std::chrono::seconds grace);

  grpc::Server& server() { return *server_; }
  // With the port that was taken. Empty if there is none.
  const std::string& address() const { return address_; }

 private:
  Listening();

  std::string address_;
  std::shared_ptr<const Certificate> certificate_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::unique_ptr<Acceptor>> acceptors_;
};

}  // namespace worldkeep
