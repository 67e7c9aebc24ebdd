#include "util/fault_point.h"

namespace worldkeep {

[[gnu::weak, gnu::noinline]] void FaultPoint(std::string_view /*name*/, void* /*subject*/) {}

}  // namespace worldkeep
