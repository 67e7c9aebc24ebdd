// Who has claimed what.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/remote_store.h"

namespace worldkeep {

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

}  // namespace worldkeep
