// From a time or a name to a revision.
#pragma once

#include <vector>

#include "storage/state/universe_state.h"

namespace worldkeep {

// `clock` is the time now. The point is readable.
absl::StatusOr<Point> ResolvePoint(const UniverseState& now, const When& when, const Scope& subject,
                                   WallTime clock);

// Those that were made by name and those of jobs, oldest first.
std::vector<SnapshotInfo> SnapshotsOf(const UniverseState& now);

}  // namespace worldkeep
