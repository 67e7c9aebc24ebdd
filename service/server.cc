#include "worldkeep/service/server.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/service_type.h>

#include <algorithm>

#include "worldkeep/chunks/internal/thread_pool.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/service/internal/gate.h"
#include "worldkeep/service/internal/listening.h"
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

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Universe& universe,
                                                      const ServerOptions& options) {
  PrepareGrpc();
  auto parts = std::make_unique<Parts>(universe, options);
  if (options.metrics) {
    WK_ASSIGN_OR_RETURN(const int port, parts->gate.metrics().Listen(*options.metrics));
    parts->metrics_address = WithPort(*options.metrics, port);
  }
  const auto prepare = [&parts](grpc::ServerBuilder& builder) {
    for (const auto& service : parts->services) builder.RegisterService(service.get());
  };
  WK_ASSIGN_OR_RETURN(parts->server, Listen(options, prepare, parts->address));
  if (options.listen) parts->jobs.ResumeAll();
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
