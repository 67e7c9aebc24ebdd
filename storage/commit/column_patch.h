// Joins a patch or a delivery with the column that is stored.
#pragma once

#include "storage/state/universe_state.h"

namespace worldkeep {

// Gives the write its `records` and `kept`, and returns the revision of the column that they are
// made from. Where only entities change, most records are kept without being read. It does not
// check what the new ones hold.
absl::StatusOr<Revision> MergePatch(const UniverseState& state, Write& write);

// The column that a merged patch makes, without the sections and maps that it leaves alone. None if
// it changes the layout, or does not fit.
std::optional<Document> PatchedParts(const Write& merged);

}  // namespace worldkeep
