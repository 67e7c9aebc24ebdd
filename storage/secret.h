// The secrets with which callers prove who they are.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace worldkeep {

// Of 256 random bits.
absl::StatusOr<std::string> NewSecret();

}  // namespace worldkeep
