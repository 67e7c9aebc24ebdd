// The services of the API. Each call hands its work to an executor and returns at once.
#pragma once

#include <memory>

namespace grpc {
class Service;
}

namespace worldkeep {

struct Host;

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
