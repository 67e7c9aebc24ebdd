// A power loss can garble the last change to RocksDB's list of its files, and it then refuses to
// open. It takes a list that is merely cut short, so this finds where to cut.
#pragma once

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep {

struct ManifestEnd {
  std::filesystem::path path;
  std::vector<uint64_t> cuts;  // where its last few records begin, the last first

  static absl::StatusOr<ManifestEnd> Find(const std::filesystem::path& folder);
};

}  // namespace worldkeep
