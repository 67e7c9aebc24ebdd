// Reading and trimming the list of commits.
#pragma once

#include <chrono>

#include "worldkeep/storage/internal/transaction.h"

namespace worldkeep {

struct JournalLimits {
  std::chrono::seconds age = std::chrono::days(7);
  uint64_t bytes = uint64_t{256} << 20;
  // No entry goes sooner, whatever the other two say. This is the window of the guarantee Once.
  std::chrono::seconds least_age = std::chrono::minutes(10);
};

// Visits the entries after a revision, for as long as `visit` returns true. OUT_OF_RANGE if some of
// them have been trimmed.
absl::Status ReadJournal(const Moment& moment, uint64_t after,
                         absl::FunctionRef<bool(const JournalEntry&)> visit);

// Removes a bounded number of the oldest entries, with their request ids. Returns whether there
// may be more.
absl::StatusOr<bool> TrimJournal(Transaction& transaction, const JournalLimits& limits,
                                 int64_t unix_micros);

}  // namespace worldkeep
