// A world that came from a save has to fit in one again, and its game has to be able to load that.
#pragma once

#include "storage/state/universe_state.h"

namespace worldkeep {

// Fails if the world is such a one, and `column` has something outside its heights, or a rotation
// that the game lacks, where the stored column has none. It may have only some of its sections.
absl::Status CheckFitsInSave(const UniverseState& state, const Address& address, Document& column);

}  // namespace worldkeep
