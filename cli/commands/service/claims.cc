#include "cli/commands/service/claims.h"

#include <map>

#include "cli/commands/choose.h"
#include "cli/output/confirm.h"
#include "util/errors.h"

namespace worldkeep::cli {
namespace {

bool IsInScope(const Scope& scope, const Address& target) {
  // A player is claimed in whichever group, and may not be stored yet.
  if (scope.player && !target.in_world()) return target.player == *scope.player;
  return scope.Contains(target);
}

absl::StatusOr<Claims> Find(const Session& session, const Arguments& arguments) {
  if (arguments.world) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, session.store()->Describe());
    WK_RETURN_IF_ERROR(ChooseWorld(universe, arguments.world).status());
  }
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(*session.store(), arguments));
  return FindClaims(*session.store(), scope, arguments.lease);
}

Document ClaimJson(const ClaimInfo& claim, const std::string& holder) {
  Document json = JsonOf(claim.target);
  json.Append("claimant", holder);
  json.Append("lease", ToString(claim.lease));
  json.Append("since_revision", Count(claim.since));
  json.Append("waiting", Count(claim.waiting));
  return json;
}

CommandResult Describe(Claims found) {
  Array leases;
  Array claims;
  Rows rows;
  for (const auto& [id, lease] : found.leases) {
    leases.emplace_back(Document{{"lease", ToString(id)},
                                 {"claimant", lease.holder},
                                 {"claims", Count(lease.claims)},
                                 {"seconds_left", Seconds(lease.remaining)}});
    rows.emplace_back("lease " + ToString(id),
                      fmt::format("\"{}\", {}, {:.1f} s left", lease.holder,
                                  Plural(lease.claims, "claim"), Seconds(lease.remaining)));
  }
  for (const ClaimInfo& claim : found.claims) {
    const std::string& holder = found.leases[claim.lease].holder;
    claims.emplace_back(ClaimJson(claim, holder));
    rows.emplace_back(
        claim.target.ToString(),
        fmt::format("\"{}\" since revision {}{}", holder, claim.since,
                    claim.waiting == 0 ? "" : fmt::format(", {} waiting", claim.waiting)));
  }
  if (claims.empty()) rows.emplace_back("no claims", "");
  return {{{"leases", std::move(leases)}, {"claims", std::move(claims)}}, Aligned(rows)};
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
  if (lease && found.leases.empty()) return FailedPrecondition("there is no lease {}", ToString(*lease));
  return found;
}

absl::StatusOr<CommandResult> RunClaims(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(Claims found, Find(session, arguments));
  return Describe(std::move(found));
}

absl::StatusOr<CommandResult> RunClaimsRevoke(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(Claims found, Find(session, arguments));
  if (!arguments.dry_run && !arguments.yes && !found.claims.empty()) {
    WK_RETURN_IF_ERROR(Confirm(fmt::format("revoke {}, and lose what has not been saved of them",
                                           Plural(found.claims.size(), "claim"))));
    // What has changed hands during the question is not what was agreed to.
    WK_ASSIGN_OR_RETURN(const Claims now, Find(session, arguments));
    std::map<Address, LeaseId> holders;
    for (const ClaimInfo& claim : now.claims) holders[claim.target] = claim.lease;
    std::erase_if(found.claims,
                  [&](const ClaimInfo& claim) { return holders[claim.target] != claim.lease; });
  }
  RevokeRequest request;
  for (const ClaimInfo& claim : found.claims) request.targets.push_back(claim.target);
  uint64_t revoked = 0;
  if (!arguments.dry_run) {
    WK_ASSIGN_OR_RETURN(revoked, session.store()->Revoke(request));
  }
  CommandResult result = Describe(found);
  result.json.Append("revoked", Count(revoked));
  result.json.Append("dry_run", arguments.dry_run);
  result.lines.push_back(fmt::format("revoked {}{}", Plural(revoked, "claim"),
                                      arguments.dry_run ? ", as this is a dry run" : ""));
  return result;
}

}  // namespace worldkeep::cli
