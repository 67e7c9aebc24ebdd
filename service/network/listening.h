// A gRPC server at the addresses, and with the TLS, of its options.
#pragma once

#include <grpcpp/grpcpp.h>

#include <vector>

#include "service/server.h"
#include "wire/acceptor.h"

namespace worldkeep {

std::string WithPort(const std::string& address, int port);

class Listening {
 public:
  // `prepare` registers the services.
  static absl::StatusOr<std::unique_ptr<Listening>> Start(
      const ServerOptions& options, const std::function<void(grpc::ServerBuilder&)>& prepare);

  // Takes no more connections, and cancels the calls that are left after that time.
  void Stop(std::chrono::seconds grace);

  grpc::Server& server() { return *server_; }
  // With the port that was taken. Empty if there is none.
  const std::string& address() const { return address_; }

 private:
  std::string address_;
  std::shared_ptr<const Certificate> certificate_;
  std::unique_ptr<grpc::Server> server_;
  std::vector<std::unique_ptr<Acceptor>> acceptors_;  // they stop before the server goes
};

}  // namespace worldkeep
