// A commit, from any mixture of the three encodings.
#pragma once

#include "records/record_store.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {

// The result refers to `in`.
absl::StatusOr<CommitRequest> DecodeCommit(const v1::CommitRequest& in);

}  // namespace worldkeep
