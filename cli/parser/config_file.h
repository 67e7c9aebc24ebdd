// A file of settings: lines of NAME = VALUE, and comments.
#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"

namespace worldkeep::cli {

using TakeSetting = std::function<absl::Status(const std::string& name, std::string value)>;

// Gives `take` each setting, with dashes for the underscores in its name. A failure names the line.
absl::Status ReadConfig(const std::string& path, const TakeSetting& take);

}  // namespace worldkeep::cli
