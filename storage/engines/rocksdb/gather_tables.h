// Reading tables without the manifest that lists them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "storage/engines/rocksdb/database.h"

namespace worldkeep {

// Gives `to` the newest value of each key in the tables among `names`. Returns whether it could
// read them all.
absl::StatusOr<bool> GatherTables(const std::filesystem::path& folder,
                                  const std::vector<std::string>& names,
                                  const std::filesystem::path& scratch, RocksDbDatabase& to);

}  // namespace worldkeep
