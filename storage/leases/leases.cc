// The life of a lease. claims.cc has the rest of the class.
#include "storage/leases/leases.h"

#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxLeases = 16'384;
constexpr size_t kPageEntries = 4096;
constexpr size_t kPageNameBytes = size_t{2} << 20;
// Each list of a status. The rest comes once these are dealt with.
constexpr size_t kMaxStatusEntries = 2048;

// Looks at one target of each kind and owner.
bool HasAny(const Grant& access, const std::set<Address>& targets) {
  for (auto each = targets.begin(); each != targets.end();
       each = targets.lower_bound({each->kind, each->owner + '\0'})) {
    if (access.Has(each->in_world(), each->owner)) return true;
  }
  return false;
}

}  // namespace

absl::Status Leases::Load(const EngineSnapshot& snapshot) {
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(
      ScanSealed(snapshot, kLeaseSpace, [&](auto key, const Envelope& envelope) -> absl::Status {
        mutex_.AssertHeld();
        WK_ASSIGN_OR_RETURN(const LeaseEntry entry, LeaseEntry::Decode(key, envelope));
        // With time for its holder to find the service again.
        leases_[entry.id] = {entry, entry.time + std::chrono::seconds(3)};
        leases_[entry.id].client.token = entry.token.value_or("");
        return absl::OkStatus();
      }));
  return ScanSealed(snapshot, kClaimSpace, [&](auto key, const Envelope& envelope) -> absl::Status {
    mutex_.AssertHeld();
    WK_ASSIGN_OR_RETURN(const ClaimEntry claim, ClaimEntry::Decode(key, envelope));
    if (!leases_.contains(claim.lease)) return DataLoss("the lease of a claim is missing");
    State& state = leases_.at(claim.lease);
    state.Add(claim.lost ? &State::lost : &State::held, claim.target);
    if (!claim.lost) targets_[claim.target] = {claim.lease, claim.since};
    return absl::OkStatus();
  });
}

absl::Status Leases::CheckAlive(LeaseId id) const {
  if (leases_.contains(id)) return absl::OkStatus();
  return Aborted("lease {} has ended, and its claims with it; open another", ToString(id));
}

absl::Status Leases::CheckOpen(LeaseId id) const {
  const MutexLock lock(mutex_);
  return CheckAlive(id);
}

bool Leases::IsOf(LeaseId id, const std::string& token) const {
  const MutexLock lock(mutex_);
  return !leases_.contains(id) || leases_.at(id).entry.token.value_or(token) == token;
}

ClientId Leases::ClientOf(LeaseId id) const {
  const MutexLock lock(mutex_);
  return leases_.contains(id) ? leases_.at(id).client : ClientId();
}

absl::Status Leases::Open(LeaseId id, const LeaseRequest& request, Batch& batch) {
  const MutexLock lock(mutex_);
  Usage usage;
  for (const auto& [other, state] : leases_) usage.Count(request.party, state.client, 1);
  if (!usage.Allows(1, kMaxLeases))
    return Exhausted("this client's share of the limit of {} leases is used up", kMaxLeases);
  const auto [state, added] = leases_.emplace(
      id, State{{id, request.holder, request.time, request.takes_deliveries}, now_ + request.time});
  if (!added) return Unavailable("the lease's id is taken");
  state->second.client = request.party;
  state->second.entry.token = request.party.token;
  batch.push_back(state->second.entry.Encode());
  log_({{"event", "lease_opened"},
        {"lease", ToString(id)},
        {"holder", request.holder},
        {"token", request.party.token}});
  return absl::OkStatus();
}

size_t Leases::End(LeaseId id, const char* why, Batch& batch) {
  const MutexLock lock(mutex_);
  if (!leases_.contains(id)) return 0;
  const State state = leases_.at(id);
  for (const std::set<Address>* targets : {&state.held, &state.lost, &state.awaited}) {
    for (const Address& target : *targets) Release(target, id, batch);
  }
  Notify(id);
  leases_.erase(id);
  batch.push_back({LeaseKey(id), std::nullopt});
  log_({{"event", why},
        {"lease", ToString(id)},
        {"holder", state.entry.holder},
        {"claims", static_cast<int32_t>(state.held.size())}});
  return state.held.size();
}

absl::StatusOr<std::optional<uint64_t>> Leases::CheckCommit(const CommitRequest& request) const {
  if (request.lease == LeaseId{}) return std::nullopt;
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(CheckAlive(request.lease));
  const LeaseEntry& entry = leases_.at(request.lease).entry;
  if (request.id != Uuid() && request.id == entry.last_request) return entry.last_revision;
  if (request.sequence > entry.last_sequence) return std::nullopt;
  return Aborted("commit {} of the lease comes after its commit {}, out of order", request.sequence,
                 entry.last_sequence);
}

void Leases::NoteCommit(const CommitRequest& request, uint64_t revision, Batch& batch) {
  if (request.lease == LeaseId{}) return;
  const MutexLock lock(mutex_);
  LeaseEntry& entry = leases_.at(request.lease).entry;
  entry.last_sequence = request.sequence;
  entry.last_request = request.id;
  entry.last_revision = revision;
  batch.push_back(entry.Encode());
  for (const Address& target : request.release) Release(target, request.lease, batch);
}

std::vector<LeaseId> Leases::Advance(Time time) {
  const MutexLock lock(mutex_);
  now_ += time;
  std::vector<LeaseId> expired;
  for (const auto& [id, state] : leases_) {
    if (state.deadline < now_) expired.push_back(id);
  }
  return expired;
}

bool Leases::IsExpired(LeaseId id) const {
  const MutexLock lock(mutex_);
  return leases_.contains(id) && leases_.at(id).deadline < now_;
}

absl::StatusOr<Leases::Time> Leases::Renew(LeaseId id) {
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(CheckAlive(id));
  State& state = leases_.at(id);
  state.deadline = now_ + state.entry.time;
  return state.entry.time;
}

absl::StatusOr<std::optional<LeaseStatus>> Leases::StatusOf(LeaseId id, uint64_t known,
                                                            bool even_if_same) const {
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(CheckAlive(id));
  const State& state = leases_.at(id);
  LeaseStatus status{run_ | state.version, (known ^ run_) >> 32 != 0};
  if (status.version == known && !even_if_same) return std::nullopt;
  for (const Address& target : state.lost) {
    if (status.lost.size() < kMaxStatusEntries) status.lost.push_back(target);
  }
  for (const Address& target : state.awaited) {
    if (status.available.size() < kMaxStatusEntries && !BlockerOf(target, id))
      status.available.push_back(target);
  }
  for (const Address& wanted : asked_) {
    const std::vector<Waiter>& waiters = targets_.at(wanted).waiters;
    const LeaseId asker = std::ranges::find_if(waiters, &Waiter::asks)->lease;
    ForEachOverlap(wanted, [&](const Address& target, const Target& claim) {
      mutex_.AssertHeld();
      if (status.asked.size() == kMaxStatusEntries) return false;
      if (claim.holder == id && asker != id)
        status.asked.push_back({target, leases_.at(asker).entry.holder});
      return true;
    });
  }
  return status;
}

void Leases::Wake(LeaseId id) {
  const MutexLock lock(mutex_);
  if (leases_.contains(id)) Notify(id);
}

bool Leases::TakesDeliveries(LeaseId id) const {
  const MutexLock lock(mutex_);
  return leases_.contains(id) && leases_.at(id).entry.takes_deliveries;
}

void Leases::Notify(LeaseId id) {
  ++leases_.at(id).version;
  for (auto [each, end] = listeners_.equal_range(id); each != end; ++each) each->second();
}

std::shared_ptr<void> Leases::Listen(LeaseId id, std::function<void()> wake) {
  const MutexLock lock(mutex_);
  const auto place = listeners_.emplace(id, std::move(wake));
  return {this, [place](Leases* self) {
            const MutexLock relock(self->mutex_);
            self->listeners_.erase(place);
          }};
}

ClaimPage Leases::List(const ClaimPageRequest& request, const Grant& access) const {
  const MutexLock lock(mutex_);
  ClaimPage page;
  size_t name_bytes = 0;
  const auto has_room = [&] {
    page.more =
        page.leases.size() + page.claims.size() == kPageEntries || name_bytes > kPageNameBytes;
    return !page.more;
  };
  for (auto each = request.after_claim ? leases_.end() : leases_.upper_bound(request.after_lease);
       each != leases_.end() && has_room(); ++each) {
    const State& state = each->second;
    if (access.limited() && !HasAny(access, state.held) && !HasAny(access, state.awaited)) continue;
    page.leases.push_back({each->first, state.entry.holder, std::max(state.deadline - now_, Time()),
                           state.held.size()});
  }
  for (auto each = request.after_claim ? targets_.upper_bound(*request.after_claim)
                                       : targets_.begin();
       each != targets_.end() && has_room(); ++each) {
    const LeaseId holder = OwnerOf(each->first);
    const auto& [unused, since, waiters] = each->second;
    const Address& target = each->first;
    if (holder == LeaseId{} || !access.Has(target.in_world(), target.owner)) continue;
    page.claims.push_back({target, holder, since, static_cast<uint32_t>(waiters.size())});
    name_bytes += target.owner.size() + target.name.size();
  }
  return page;
}

std::pair<size_t, size_t> Leases::Count() const {
  const MutexLock lock(mutex_);
  size_t claims = 0;
  for (const auto& [id, state] : leases_) claims += state.held.size();
  return {leases_.size(), claims};
}

}  // namespace worldkeep
