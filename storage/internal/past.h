// A universe as it was.
#pragma once

#include <memory>

#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {

// The same moment if the revision is zero. OUT_OF_RANGE if it is neither in history nor pinned.
absl::StatusOr<std::shared_ptr<const Moment>> AsOf(std::shared_ptr<const Moment> now,
                                                   Revision revision);

absl::Status CheckInHistory(const Moment& now, uint64_t revision);

// Says that `what` is gone from history, and names the oldest that is left.
absl::Status Gone(const Moment& now, std::string_view what);
Point OldestPoint(const Moment& now);

}  // namespace worldkeep
