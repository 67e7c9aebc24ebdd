// The history of one cell.
#pragma once

#include <memory>

#include "storage/state/universe_state.h"

namespace worldkeep {

// Goes back through the versions of its column, in history and then in snapshots and restore
// points.
absl::StatusOr<BlamePage> Blame(const std::shared_ptr<const UniverseState>& now,
                                const BlameQuery& query);

}  // namespace worldkeep
