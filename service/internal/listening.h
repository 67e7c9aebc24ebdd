// Starts a gRPC server at the address, and with the TLS, of its options.
#pragma once

#include "worldkeep/service/server.h"

namespace grpc {
class Server;
class ServerBuilder;
}  // namespace grpc

namespace worldkeep {

std::string WithPort(const std::string& address, int port);

// `prepare` registers the services. `address` gets the port that was taken.
absl::StatusOr<std::unique_ptr<grpc::Server>> Listen(
    const ServerOptions& options, const std::function<void(grpc::ServerBuilder&)>& prepare,
    std::string& address);

}  // namespace worldkeep
