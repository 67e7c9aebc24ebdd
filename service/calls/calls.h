// Takes calls from gRPC as bytes, and sees each through admission and its route.
#pragma once

#include <memory>
#include <vector>

namespace grpc {
class Service;
}

namespace worldkeep {

class Admission;
class Routes;

// The arguments must outlive the services.
std::vector<std::unique_ptr<grpc::Service>> NewServices(Admission& admission, const Routes& routes);

}  // namespace worldkeep
