// Carries the edits of a commit over into the columns around theirs.
#pragma once

#include <map>
#include <vector>

#include "chunks/block_change.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

// Takes writes that have their records, and the spill of each edited column. A block that was
// replaced loses its cells in the columns around, for which writes are added. Those that the commit
// edits anyway also lose their global light. A column that it puts whole stays as it is given.
absl::Status AddSpills(const UniverseState& state, const std::map<Address, Spill>& spills,
                       std::vector<Write>& writes);

}  // namespace worldkeep
