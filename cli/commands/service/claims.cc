#include <charconv>
#include <map>

#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "client/find_claims.h"

namespace worldkeep::cli {
namespace {

struct ClaimsFlags : CommonFlags, ScopeFlags, ChangeFlags {
  std::optional<LeaseId> lease;
};

absl::StatusOr<Claims> Find(RemoteStore& store, const ClaimsFlags& flags) {
  if (flags.world) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
    WK_RETURN_IF_ERROR(ChooseWorld(universe, flags.world).status());
  }
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(store, flags));
  return FindClaims(store, scope, flags.lease);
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

absl::StatusOr<CommandResult> RunClaims(const ClaimsFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(Claims found, Find(store, flags));
  return Describe(std::move(found));
}

absl::StatusOr<CommandResult> RunClaimsRevoke(const ClaimsFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(Claims found, Find(store, flags));
  if (!flags.dry_run && !flags.yes && !found.claims.empty()) {
    WK_RETURN_IF_ERROR(Confirm(fmt::format("revoke {}, and lose what has not been saved of them",
                                           Plural(found.claims.size(), "claim"))));
    // What has changed hands during the question is not what was agreed to.
    WK_ASSIGN_OR_RETURN(const Claims now, Find(store, flags));
    std::map<Address, LeaseId> holders;
    for (const ClaimInfo& claim : now.claims) holders[claim.target] = claim.lease;
    std::erase_if(found.claims,
                  [&](const ClaimInfo& claim) { return holders[claim.target] != claim.lease; });
  }
  RevokeRequest request;
  for (const ClaimInfo& claim : found.claims) request.targets.push_back(claim.target);
  uint64_t revoked = 0;
  if (!flags.dry_run) {
    WK_ASSIGN_OR_RETURN(revoked, store.Revoke(request));
  }
  CommandResult result = Describe(found);
  result.json.Append("revoked", Count(revoked));
  result.json.Append("dry_run", flags.dry_run);
  result.lines.push_back(fmt::format("revoked {}{}", Plural(revoked, "claim"),
                                     flags.dry_run ? ", as this is a dry run" : ""));
  return result;
}

}  // namespace

void DeclareClaims(const Command& program) {
  auto [claims, flags] = program.Add("claims", RunClaims, "Show which game server has what",
                                     "claims --area 0,0,99,99");
  Command list =
      claims.Add("list", RunClaims, flags, "List the leases and their claims; the default",
                 "claims list --world lobby");
  Command revoke =
      claims.Add("revoke", RunClaimsRevoke, flags, "Take claims away; what is unsaved is lost",
                 "claims revoke --area 0,0,99,99 --yes");
  const auto take_lease = [&flags](const std::string& text) {
    uint64_t id = 0;
    const char* end = text.data() + text.size();
    if (text.size() != 16 || std::from_chars(text.data(), end, id, 16).ptr != end)
      return Invalid("expected 16 hexadecimal digits");
    flags.lease = LeaseId{id};
    return absl::OkStatus();
  };
  for (Command* command : {&claims, &list, &revoke}) {
    command->World(flags.world, "Only claims in this world")
        .Area(flags.area)
        .Text("--player", "PLAYER", flags.player, "Only the claim on this player, by name or UUID")
        .Parsed("--lease", "ID", take_lease, "Only claims of this lease");
  }
  revoke.Confirms(flags).Needs(
      [&flags] { return flags.world || flags.area || flags.player || flags.lease; },
      "say which claims: --world, --area, --player or --lease");
}

}  // namespace worldkeep::cli
