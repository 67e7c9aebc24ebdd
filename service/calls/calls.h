// Takes calls from gRPC as bytes, and sees each through the gate and its route.
#pragma once

#include <memory>
#include <vector>

namespace grpc {
class Service;
}

namespace worldkeep {

class Admission;
class Routes;

// Both must outlive them.
std::vector<std::unique_ptr<grpc::Service>> NewServices(Admission& gate, const Routes& routes);

}  // namespace worldkeep
