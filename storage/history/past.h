// A universe as it was.
#pragma once

#include "storage/state/universe_state.h"

namespace worldkeep {

// Whether it is a world, and the name that it had.
using OwnerName = std::pair<bool, std::string>;

// The same state if the revision is zero. OUT_OF_RANGE if it is neither in history nor pinned.
absl::StatusOr<SharedState> AsOf(SharedState now, Revision revision);
// A state of the past that these two give knows no other owners, and so costs nothing for them.
absl::StatusOr<SharedState> AsOf(SharedState now, Revision revision,
                                 const std::set<OwnerName>& owners);
absl::StatusOr<SharedState> AsOf(SharedState now, Revision revision, OwnerId owner);

absl::Status CheckInHistory(const UniverseState& now, uint64_t revision);

// Says that `what` is gone from history, and names the oldest that is left.
absl::Status Gone(const UniverseState& now, std::string_view what);
Point OldestPoint(const UniverseState& now);

}  // namespace worldkeep
