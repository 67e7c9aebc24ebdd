// Finding blocks and fluids in a column by their names.
#pragma once

#include <string>
#include <vector>

#include "records/stored_object.h"

namespace worldkeep {

struct FoundBlocks {
  std::string name;
  uint64_t count = 0;
  std::vector<BlockPos> first{};  // from the top down
};

// Takes a pattern of MatchesBlock, and how many places to give of each name. It unpacks only the
// sections that have one, and fails if any cells cannot be read.
absl::StatusOr<std::vector<FoundBlocks>> FindBlocks(const StoredObject& column,
                                                    const std::string& pattern, size_t places);

}  // namespace worldkeep
