#include "worldkeep/service/server.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>

#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/service/internal/services.h"

namespace worldkeep {

struct Server::Parts {
  explicit Parts(Universe& universe) : objects(universe, reads, writes), worlds(universe, writes) {}

  // gRPC's own threads must not wait for the disk. Writes have theirs so that neither kind of call
  // queues behind the other.
  ThreadPool reads{static_cast<int>(std::max(4U, std::thread::hardware_concurrency()))};
  ThreadPool writes{4};
  ObjectsService objects;
  WorldsService worlds;
  std::string address;
  std::unique_ptr<grpc::Server> server;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Universe& universe,
                                                      const std::optional<std::string>& listen) {
  PrepareGrpc();
  auto parts = std::make_unique<Parts>(universe);
  grpc::ServerBuilder builder;
  int port = 0;
  if (listen) builder.AddListeningPort(*listen, grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // else two services share one port
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kKeepAliveMillis / 4);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  builder.RegisterService(&parts->objects);
  builder.RegisterService(&parts->worlds);
  parts->server = builder.BuildAndStart();
  if (parts->server == nullptr) {
    return Refused("cannot listen on {}: it is in use, or not an address of this machine",
                   listen.value_or(""));
  }
  if (listen) parts->address = fmt::format("{}:{}", listen->substr(0, listen->rfind(':')), port);
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() {
  parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(3));
}

const std::string& Server::address() const { return parts_->address; }

std::shared_ptr<grpc::Channel> Server::Channel() { return parts_->server->InProcessChannel({}); }

}  // namespace worldkeep
