#include "worldkeep/service/server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/service_type.h>

#include <algorithm>

#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/jobs/job_runner.h"

namespace worldkeep {

struct Server::Parts {
  Parts(Universe& universe, const ServerOptions& options)
      : gate(universe, options),
        jobs(universe, options.log),
        host{universe, gate, loads, past_loads, writes, streams, heartbeats, jobs} {}

  static int Cores() { return static_cast<int>(std::max(2U, std::thread::hardware_concurrency())); }

  Gate gate;
  JobRunner jobs;
  ThreadPool loads{2 * Cores()};
  ThreadPool past_loads{Cores()};
  ThreadPool writes{32};  // each waits for a sync, which they share
  ThreadPool streams{Cores()};
  ThreadPool heartbeats{1};
  Host host;
  std::array<std::unique_ptr<grpc::Service>, 8> services = {
      NewObjectsService(host), NewWorldsService(host), NewLeasesService(host),
      NewStreamsService(host), NewTokensService(host), NewHistoryService(host),
      NewJobsService(host),    NewUpkeepService(host)};
  std::string address;
  std::string metrics_address;
  std::unique_ptr<grpc::Server> server;
};

namespace {

std::string WithPort(const std::string& address, int port) {
  return fmt::format("{}:{}", address.substr(0, address.rfind(':')), port);
}

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const ServerOptions& options) {
  if (options.private_key.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs.push_back({options.private_key, options.certificate_chain});
  return grpc::SslServerCredentials(tls);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Universe& universe,
                                                      const ServerOptions& options) {
  PrepareGrpc();
  auto parts = std::make_unique<Parts>(universe, options);
  if (options.metrics) {
    WK_ASSIGN_OR_RETURN(const int port, parts->gate.metrics().Listen(*options.metrics));
    parts->metrics_address = WithPort(*options.metrics, port);
  }
  const std::optional<std::string>& listen = options.listen;
  if (listen) {
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  }
  grpc::ServerBuilder builder;
  int port = 0;
  if (listen) builder.AddListeningPort(*listen, CredentialsOf(options), &port);
  // gRPC has a request in its buffers before the gate sees it.
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(options.max_call_bytes + 2 * size_t{kMaxRequestBytes})
                               .SetMaxThreads(64));
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // else two services share one port
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepAliveMillis);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                             kKeepAliveMillis / 4);
  builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
  for (const auto& service : parts->services) builder.RegisterService(service.get());
  parts->server = builder.BuildAndStart();
  if (parts->server == nullptr) {
    return Refused("cannot listen on {}: it is in use, or not an address of this machine{}",
                   listen.value_or(""),
                   options.private_key.empty()
                       ? ""
                       : ", or the certificate and the key are not a pair in PEM");
  }
  if (listen) {
    parts->address = WithPort(*listen, port);
    parts->jobs.ResumeAll();
  }
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() {
  if (auto* health = parts_->server->GetHealthCheckService()) health->Shutdown();
  parts_->gate.stopping().request_stop();
  parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(3));
}

const std::string& Server::address() const { return parts_->address; }

const std::string& Server::metrics_address() const { return parts_->metrics_address; }

std::shared_ptr<grpc::Channel> Server::Channel() { return parts_->server->InProcessChannel({}); }

}  // namespace worldkeep
