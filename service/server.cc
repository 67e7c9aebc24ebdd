#include "service/server.h"

#include <grpcpp/grpcpp.h>

#include "service/calls/admission.h"
#include "service/calls/calls.h"
#include "service/calls/routes.h"
#include "service/network/listening.h"
#include "storage/job_runner.h"
#include "util/errors.h"
#include "wire/wire.h"

namespace worldkeep {

struct Server::Parts {
  Parts(Universe& universe, const ServerOptions& options)
      : jobs(universe, options.log), admission(universe, options) {
    for (const auto add :
         {AddObjectRoutes, AddWorldRoutes, AddLiveRoutes, AddHistoryRoutes, AddAdminRoutes})
      add(routes);
    AddJobRoutes(routes, jobs);
    services = NewServices(admission, routes);
  }

  JobRunner jobs;
  Routes routes;
  std::vector<std::unique_ptr<grpc::Service>> services;
  Admission admission;
  std::string metrics_address;
  std::unique_ptr<Listening> listening;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Universe& universe,
                                                      const ServerOptions& options) {
  PrepareGrpc();
  auto parts = std::make_unique<Parts>(universe, options);
  if (options.metrics) {
    WK_ASSIGN_OR_RETURN(const int port, parts->admission.metrics().Listen(*options.metrics));
    parts->metrics_address = WithPort(*options.metrics, port);
  }
  const auto prepare = [&parts](grpc::ServerBuilder& builder) {
    for (const auto& service : parts->services) builder.RegisterService(service.get());
  };
  WK_ASSIGN_OR_RETURN(parts->listening, Listening::Start(options, prepare));
  if (options.is_shared()) parts->jobs.ResumeAll();
  return std::unique_ptr<Server>(new Server(std::move(parts)));
}

Server::Server(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Server::~Server() {
  if (auto* health = parts_->listening->server().GetHealthCheckService()) health->Shutdown();
  parts_->admission.stopping().request_stop();
  parts_->listening->Stop(std::chrono::seconds(3));
}

const std::string& Server::address() const { return parts_->listening->address(); }

const std::string& Server::metrics_address() const { return parts_->metrics_address; }

std::shared_ptr<grpc::Channel> Server::Channel() {
  return parts_->listening->server().InProcessChannel({});
}

}  // namespace worldkeep
