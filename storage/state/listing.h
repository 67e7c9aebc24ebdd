// Lists objects from their heads alone.
#pragma once

#include "storage/state/universe_state.h"

namespace worldkeep {

absl::StatusOr<Listing> ListObjects(const UniverseState& state, const ListRequest& request);

}  // namespace worldkeep
