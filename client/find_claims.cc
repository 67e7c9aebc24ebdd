#include "client/find_claims.h"

#include "util/errors.h"

namespace worldkeep {
namespace {

bool IsInScope(const Scope& scope, const Address& target) {
  // A player is claimed in whichever group, and may not be stored yet.
  if (scope.player && !target.in_world()) return target.player == *scope.player;
  return scope.Contains(target);
}

}  // namespace

absl::StatusOr<Claims> FindClaims(RemoteStore& store, const Scope& scope,
                                  std::optional<LeaseId> lease) {
  Claims found;
  ClaimPageRequest request;
  for (bool more = true; more;) {
    WK_ASSIGN_OR_RETURN(const ClaimPage page, store.ListClaims(request));
    for (const LeaseInfo& each : page.leases) {
      if (lease.value_or(each.id) == each.id) found.leases[each.id] = each;
      request.after_lease = each.id;
    }
    for (const ClaimInfo& claim : page.claims) {
      if (lease.value_or(claim.lease) == claim.lease && IsInScope(scope, claim.target))
        found.claims.push_back(claim);
      request.after_claim = claim.target;
    }
    more = page.more;
  }
  if (lease && found.leases.empty())
    return FailedPrecondition("there is no lease {}", ToString(*lease));
  return found;
}

}  // namespace worldkeep
