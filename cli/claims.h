// Who has claimed what.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "worldkeep/client/internal/remote_store.h"

namespace worldkeep::cli {

struct Claims {
  std::map<LeaseId, LeaseInfo> leases;
  std::vector<ClaimInfo> claims;

  // Empty if the lease has ended meanwhile.
  std::string HolderOf(const ClaimInfo& claim) const {
    return leases.contains(claim.lease) ? leases.at(claim.lease).holder : "";
  }
};

// All leases, and the claims that lie in the scope. With `lease`, only that one's.
absl::StatusOr<Claims> FindClaims(RemoteStore& store, const Scope& scope,
                                  std::optional<LeaseId> lease = {});

// Commits what a tool has changed, at once or not at all. With `force` it first takes the claims of
// games on those objects away.
absl::StatusOr<Revision> CommitAsTool(RemoteStore& store, const std::string& author,
                                      std::vector<Write> writes, bool force);

}  // namespace worldkeep::cli
