// A commit, from any mixture of the encodings.
#pragma once

#include "records/commit_refusal.h"
#include "records/record_store.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {

// The result refers to `in`.
absl::StatusOr<CommitRequest> DecodeCommit(const v1::CommitRequest& in, CommitRefusal& refusal);

}  // namespace worldkeep
