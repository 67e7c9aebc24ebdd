// Small text files that a person has written or saved.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace worldkeep::cli {

// As UTF-8 with plain line ends, and without a byte order mark. A pipe will do.
absl::StatusOr<std::string> ReadTextFile(const std::string& path);

// The same, for certificates or a key.
absl::StatusOr<std::string> ReadPemFile(const std::string& path);

}  // namespace worldkeep::cli
