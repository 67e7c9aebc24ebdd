// A made-up village for a first look at the console: built over a week, and raided last night.
#pragma once

#include <string>

#include "cli/session.h"

namespace worldkeep::cli {

// The data directory must be new. Returns the part of the console's address that shows the village.
absl::StatusOr<std::string> MakeVillage(const Target& target);

}  // namespace worldkeep::cli
