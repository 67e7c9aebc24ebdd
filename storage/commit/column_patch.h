// Joins a patch or a delivery with the column that is stored.
#pragma once

#include "storage/state/universe_state.h"

namespace worldkeep {

// Gives the write its `records` and `kept`, and returns the revision of the column that they are
// made from. Where only entities change, most records are kept without being read. It does not
// check what the new ones hold.
absl::StatusOr<Revision> MergePatch(const UniverseState& state, Write& write);

}  // namespace worldkeep
