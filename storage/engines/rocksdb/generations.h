// RocksDB finds its files by their paths, so a database that is open cannot be renamed. One that
// has been rebuilt has a number in its name from when it is whole, and the highest takes the
// folder's place at a time when none is open.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep {

// Number 0 is the folder itself.
std::filesystem::path Generation(const std::filesystem::path& folder, int number);

absl::Status PromoteLastGeneration(const std::filesystem::path& folder);

// Keeps these files of a database in a new folder beside it, and returns that folder's path from
// the data directory.
absl::StatusOr<std::filesystem::path> KeepDamagedFiles(const std::filesystem::path& database,
                                                       const std::vector<std::string>& names);

}  // namespace worldkeep
