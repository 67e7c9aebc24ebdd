#include "jobs/job_claims.h"

#include <set>

#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Long enough for a service to start again, and short enough for games to wait out a dead job.
constexpr std::chrono::seconds kLeaseTime(60);
constexpr size_t kClaimedAtOnce = 4096;

absl::Status ClaimedBy(const Address& target, const std::string& holder) {
  return Aborted("{}: is claimed by \"{}\"", target.ToString(), holder);
}

}  // namespace

void JobClaims::StartHeartbeat() {
  heartbeat_ = std::jthread([&store = store_, lease = job_.lease](const std::stop_token& stop) {
    for (uint64_t version = 0; !stop.stop_requested();) {
      const absl::StatusOr<LeaseStatus> renewal = store.RenewLease(lease, version, stop);
      if (renewal.ok()) version = renewal->version;
      WaitOrStop(std::chrono::seconds(1), stop);
    }
  });
}

absl::Status JobClaims::CheckAlive() {
  return job_.lease == LeaseId{} ? absl::OkStatus() : store_.RenewLease(job_.lease, 0, {}).status();
}

absl::Status JobClaims::Resume() {
  absl::Status status = CheckAlive();
  if (absl::IsAborted(status)) {
    job_.lease = {};
    return absl::OkStatus();
  }
  if (status.ok() && job_.lease != LeaseId{}) StartHeartbeat();
  return status;
}

absl::StatusOr<std::vector<absl::Status>> JobClaims::Claim(const std::vector<Address>& targets,
                                                           ClaimMode mode) {
  if (job_.lease == LeaseId{}) {
    const std::string holder = fmt::format("{} job {}", NameOf(job_.order.kind), job_.short_id());
    WK_ASSIGN_OR_RETURN(job_.lease, store_.OpenLease({holder, kLeaseTime}, {}));
    StartHeartbeat();
    WK_RETURN_IF_ERROR(store_.BeginJob(job_).status());  // so that the lease ends with the job
  }
  std::vector<absl::Status> refusals;
  const auto note_refusal = [&refusals](const StoredObject& object) {
    if (absl::IsAborted(object.status)) refusals.push_back(object.status);
    return absl::OkStatus();
  };
  for (size_t first = 0; first < targets.size(); first += kClaimedAtOnce) {
    const ClaimRequest request{job_.lease,
                               {targets.begin() + first,
                                targets.begin() + std::min(first + kClaimedAtOnce, targets.size())},
                               mode,
                               false};
    WK_RETURN_IF_ERROR(store_.Claim(request, {}, note_refusal).status());
  }
  return refusals;
}

absl::Status JobClaims::Survey() {
  std::map<LeaseId, std::string> names;
  ClaimPageRequest request;
  for (bool more = true; more;) {
    WK_ASSIGN_OR_RETURN(const ClaimPage page, store_.ListClaims(request));
    for (const LeaseInfo& lease : page.leases) names[request.after_lease = lease.id] = lease.holder;
    for (const ClaimInfo& claim : page.claims) {
      holders_[claim.target] = names[claim.lease];
      request.after_claim = claim.target;
    }
    more = page.more;
  }
  return absl::OkStatus();
}

absl::Status JobClaims::CheckFree(const Address& target) const {
  auto found = holders_.find(target);
  if (found == holders_.end() && target.in_world())
    found = holders_.find(Address::World(target.owner));
  return found == holders_.end() ? absl::OkStatus() : ClaimedBy(target, found->second);
}

std::vector<absl::Status> JobClaims::SurveyedIn(const Scope& scope) const {
  const std::set<std::string_view> worlds(job_.worlds.begin(), job_.worlds.end());
  const std::set<std::string_view> groups(job_.groups.begin(), job_.groups.end());
  std::vector<absl::Status> claims;
  for (const auto& [target, holder] : holders_) {
    if (scope.Contains(target) && (target.in_world() ? worlds : groups).contains(target.owner))
      claims.push_back(ClaimedBy(target, holder));
  }
  return claims;
}

}  // namespace worldkeep
