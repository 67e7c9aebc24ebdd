// Where a World and its stores report what is wrong and is no reason to stop.
#pragma once

#include <functional>

#include "absl/status/status.h"

namespace worldkeep {

// Called on the world's thread. The message names the place and the cause.
using ProblemSink = std::function<void(const absl::Status&)>;

// The default: a line on standard error.
void PrintProblem(const absl::Status& problem);

}  // namespace worldkeep
