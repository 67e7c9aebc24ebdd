// How the commands that edit write their changes.
#pragma once

#include <string>
#include <vector>

#include "client/remote_store.h"

namespace worldkeep::cli {

// Commits what a tool has changed, at once or not at all. With `force` it first takes the claims of
// games on those objects away.
absl::StatusOr<Revision> CommitAsTool(RemoteStore& store, const std::string& author,
                                      std::vector<Write> writes, bool force);

}  // namespace worldkeep::cli
