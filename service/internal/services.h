// The services of the API. Each call hands its work to an executor and returns at once.
#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace worldkeep {

class Executor;
class Gate;
class JobRunner;
class Universe;

// What a service's calls need.
struct Host {
  Universe& universe;
  Gate& gate;
  // gRPC's own threads must not wait for the disk. Each kind of work has threads of its own, so
  // that none queues behind another.
  Executor& loads;
  Executor& past_loads;  // they are for tools and backups, and give way to the rest
  Executor& writes;
  Executor& streams;
  Executor& heartbeats;
  JobRunner& jobs;
};

// The host must outlive them.
std::unique_ptr<grpc::Service> NewObjectsService(const Host& host);
std::unique_ptr<grpc::Service> NewWorldsService(const Host& host);
std::unique_ptr<grpc::Service> NewLeasesService(const Host& host);
std::unique_ptr<grpc::Service> NewStreamsService(const Host& host);
std::unique_ptr<grpc::Service> NewTokensService(const Host& host);
std::unique_ptr<grpc::Service> NewHistoryService(const Host& host);
std::unique_ptr<grpc::Service> NewJobsService(const Host& host);
std::unique_ptr<grpc::Service> NewUpkeepService(const Host& host);

}  // namespace worldkeep
