// The part of a commit that is done before it queues for the committer.
#pragma once

#include "records/commit_refusal.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

// Whether it is within the limits, and names things that can be.
absl::Status CheckRequest(const CommitRequest& request, CommitRefusal& refusal);

// Gives each write that edits or patches an object its records, from that object at `state`, and
// checks that all records are well formed and keep to the published definitions. It adds a write
// for each further column from which an edit removes cells. Returns, for each write that edits, the
// revision of the object that it started from.
absl::StatusOr<std::vector<std::optional<Revision>>> PrepareWrites(const UniverseState& state,
                                                                   CommitRequest& request,
                                                                   CommitRefusal& refusal);

}  // namespace worldkeep
