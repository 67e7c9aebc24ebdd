// Takes calls from gRPC as bytes, and sees each through admission and its route.
#pragma once

#include <grpcpp/impl/codegen/service_type.h>

#include <memory>
#include <vector>

#include "service/calls/admission.h"
#include "service/calls/routes.h"

namespace worldkeep {

// The arguments must outlive the services.
std::vector<std::unique_ptr<grpc::Service>> NewServices(Admission& admission, const Routes& routes);

}  // namespace worldkeep
