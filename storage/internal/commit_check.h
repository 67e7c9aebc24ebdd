// What a commit must be before the store is even looked at: within the limits, and made of whole,
// well-formed objects.
#pragma once

#include "worldkeep/chunks/internal/record_store.h"

namespace worldkeep {

absl::Status CheckCommit(const CommitRequest& request);

}  // namespace worldkeep
