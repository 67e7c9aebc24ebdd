// Gives stored records the dense packing. That is no commit: each keeps its revision, and history
// hears nothing.
#pragma once

#include <functional>

#include "storage/commit/committer.h"

namespace worldkeep {

// Of the records whose keys start with `prefix`. It leaves those that are damaged, or are written
// meanwhile, and stops once `cancelled` says so.
absl::Status RepackRecords(ChangeFeed& feed, Committer& committer, const std::string& prefix,
                           const std::function<bool()>& cancelled);

}  // namespace worldkeep
