// Which cells of a stored column tick. Without details, only its ticking records are read.
#pragma once

#include "storage/state/universe_state.h"

namespace worldkeep {

// The result is `whole`. An absent column has no cells.
TickingColumn ReadTickingCells(const UniverseState& state, const Address& column, bool details);

}  // namespace worldkeep
