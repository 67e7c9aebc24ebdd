// How the last imports and backups have gone. They are no part of any revision.
#pragma once

#include "records/health.h"
#include "storage/engines/engine.h"

namespace worldkeep {

// Newest first. If their entry is damaged there are none.
absl::StatusOr<std::vector<Outcome>> ReadOutcomes(const EngineSnapshot& snapshot);

// Takes one that has its time.
absl::Status AddOutcome(const EngineSnapshot& snapshot, Outcome outcome, Batch& batch);

}  // namespace worldkeep
