// The calls of Leases that are about who has what.
#include "storage/leases/leases.h"
#include "util/errors.h"
#include "util/fault_point.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxClaimsOfLease = 262'144;
constexpr size_t kMaxClaims = 4 * kMaxClaimsOfLease;

bool IsPartOfWorld(const Address& target) {
  return target.in_world() && target.kind != ObjectKind::kWorld;
}

// What it counts for against those two, so that they limit memory too.
size_t WeightOf(const Address& target) {
  return 1 + (target.owner.size() + target.name.size()) / 128;
}

}  // namespace

void Leases::State::Add(std::set<Address> State::*set, const Address& target) {
  if ((this->*set).insert(target).second) weight += WeightOf(target);
}

bool Leases::State::Remove(std::set<Address> State::*set, const Address& target) {
  const size_t own = WeightOf(target);
  if ((this->*set).erase(target) == 0) return false;
  weight -= own;
  return true;
}

const Leases::Target* Leases::Find(const Address& target) const {
  const auto found = targets_.find(target);
  return found == targets_.end() ? nullptr : &found->second;
}

void Leases::ForEachOverlap(const Address& target,
                            absl::FunctionRef<bool(const Address&, const Target&)> visit) const {
  const auto visit_one = [&](const Address& one) {
    mutex_.AssertHeld();
    const Target* claim = Find(one);
    return claim == nullptr || claim->holder == LeaseId{} || visit(one, *claim);
  };
  if (!visit_one(target) || !target.in_world()) return;
  if (target.kind != ObjectKind::kWorld) {
    visit_one(Address::World(target.owner));
    return;
  }
  for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource}) {
    for (auto each = targets_.lower_bound({kind, target.owner, {INT32_MIN, INT32_MIN}});
         each != targets_.end() && each->first.kind == kind && each->first.owner == target.owner;
         ++each) {
      if (each->second.holder != LeaseId{} && !visit(each->first, each->second)) return;
    }
  }
}

LeaseId Leases::HolderOf(const Address& object) const {
  const MutexLock lock(mutex_);
  const std::optional<Blocker> holder = RivalOf(object, {});
  return holder ? holder->lease : LeaseId{};
}

std::optional<Leases::Blocker> Leases::RivalOf(const Address& target, LeaseId id) const {
  std::optional<Blocker> blocker;
  ForEachOverlap(target, [&](const Address& overlap, const Target& claim) {
    if (claim.holder != id)
      blocker = {claim.holder, overlap == target                    ? "is claimed"
                               : overlap.kind == ObjectKind::kWorld ? "its world is claimed"
                               : overlap.is_resource()              ? "has resources claimed"
                                                                    : "has columns claimed"};
    return !blocker;
  });
  return blocker;
}

// What is free belongs to the first in line, and a world that is asked for takes no new claims.
std::optional<Leases::Blocker> Leases::BlockerOf(const Address& target, LeaseId id) const {
  if (auto holder = RivalOf(target, id)) return holder;
  // Those in line wait for this lease anyway.
  bool has_part = false;
  ForEachOverlap(target, [&has_part](const Address&, const Target&) { return !(has_part = true); });
  if (has_part) return std::nullopt;
  const Target* own = Find(target);
  const Address world = Address::World(target.owner);
  if (IsPartOfWorld(target) && asked_.contains(world)) {
    const LeaseId first = Find(world)->waiters.front().lease;
    if (first != id) return Blocker{first, "its world is awaited"};
    return std::nullopt;
  }
  if (own == nullptr || own->waiters.front().lease == id) return std::nullopt;
  return Blocker{own->waiters.front().lease, "is awaited"};
}

absl::Status Leases::Explain(const std::optional<Blocker>& blocker) const {
  if (!blocker) return absl::OkStatus();
  return Aborted("{} by \"{}\" (lease {})", blocker->how, leases_.at(blocker->lease).entry.holder,
                 ToString(blocker->lease));
}

void Leases::Wait(const Address& target, LeaseId id, bool asks) {
  std::vector<Waiter>& waiters = targets_[target].waiters;
  auto own = std::ranges::find(waiters, id, &Waiter::lease);
  if (own == waiters.end()) own = waiters.insert(own, {id, false});
  leases_.at(id).Add(&State::awaited, target);
  if (!asks || std::exchange(own->asks, true)) return;
  asked_.insert(target);
  ForEachOverlap(target, [this](const Address&, const Target& claim) {
    mutex_.AssertHeld();
    Notify(claim.holder);
    return true;
  });
}

void Leases::StopWaiting(const Address& target, LeaseId id) {
  if (!leases_.at(id).Remove(&State::awaited, target)) return;
  std::vector<Waiter>& waiters = targets_.at(target).waiters;
  std::erase_if(waiters, [id](const Waiter& each) { return each.lease == id; });
  if (std::ranges::none_of(waiters, &Waiter::asks)) asked_.erase(target);
}

// Notifies the waiters for whom that target may have been the last obstacle.
void Leases::Freed(const Address& target) {
  const auto tell_waiters = [this](const Target* claim) {
    mutex_.AssertHeld();
    if (claim != nullptr && !claim->waiters.empty()) Notify(claim->waiters.front().lease);
  };
  const Target* own = Find(target);
  if (own != nullptr && own->holder != LeaseId{}) return;
  tell_waiters(own);
  if (own != nullptr && own->waiters.empty()) targets_.erase(target);
  if (IsPartOfWorld(target)) tell_waiters(Find(Address::World(target.owner)));
  if (target.kind != ObjectKind::kWorld) return;
  for (const auto& [id, state] : leases_) {
    if (!state.awaited.empty()) Notify(id);
  }
}

void Leases::Release(const Address& target, LeaseId id, Batch& batch) {
  State& state = leases_.at(id);
  StopWaiting(target, id);
  const bool held = state.Remove(&State::held, target);
  if (held) targets_.at(target).holder = {};
  if (state.Remove(&State::lost, target) || held)
    batch.push_back({ClaimKey(id, target), std::nullopt});
  Freed(target);
}

void Leases::TakeAway(const Address& target, const std::string& by, Batch& batch) {
  const LeaseId id = std::exchange(targets_.at(target).holder, {});
  State& state = leases_.at(id);
  state.Add(&State::lost, target);
  state.Remove(&State::held, target);
  batch.push_back(ClaimEntry{id, target, 0, true}.Encode());
  Notify(id);
  log_({{"event", "claim_taken"},
        {"target", target.ToString()},
        {"holder", state.entry.holder},
        {"by", by}});
  Freed(target);
}

absl::Status Leases::ClaimOne(const Address& target, LeaseId id, ClaimMode mode, uint64_t revision,
                              Batch& batch) {
  State& state = leases_.at(id);
  if (state.held.contains(target)) return absl::OkStatus();
  if (mode == ClaimMode::kForce) {
    std::vector<Address> taken;
    ForEachOverlap(target, [&](const Address& overlap, const Target& claim) {
      if (claim.holder != id) taken.push_back(overlap);
      return true;
    });
    for (const Address& each : taken) TakeAway(each, state.entry.holder, batch);
  } else if (const std::optional<Blocker> blocker = BlockerOf(target, id)) {
    if (mode != ClaimMode::kTry) Wait(target, id, mode == ClaimMode::kAsk);
    return At(target.ToString(), Explain(blocker));
  }
  StopWaiting(target, id);
  Target& claim = targets_[target];
  claim.holder = id;
  claim.since = revision;
  state.Add(&State::held, target);
  state.Remove(&State::lost, target);
  batch.push_back(ClaimEntry{id, target, revision}.Encode());
  if (asked_.contains(target)) Notify(id);
  return absl::OkStatus();
}

absl::StatusOr<std::vector<absl::Status>> Leases::Claim(const ClaimRequest& request,
                                                        uint64_t revision, Batch& batch) {
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(CheckAlive(request.lease));
  const State& state = leases_.at(request.lease);
  size_t more = 0;
  for (const Address& target : request.targets) {
    if (OwnerOf(target) != request.lease) more += WeightOf(target);
  }
  if (state.weight + more > kMaxClaimsOfLease)
    return Exhausted("the limit of {} claims for a lease is reached", kMaxClaimsOfLease);
  Usage usage;
  for (const auto& [id, other] : leases_) usage.Count(state.client, other.client, other.weight);
  if (more > 0 && !usage.Allows(more, kMaxClaims))
    return Exhausted("this client's share of the limit of {} claims is used up", kMaxClaims);
  std::vector<absl::Status> answers;
  answers.reserve(request.targets.size());
  for (const Address& target : request.targets) {
    answers.push_back(ClaimOne(target, request.lease, request.mode, revision, batch));
  }
  return answers;
}

bool Leases::Revoke(const Address& target, Batch& batch) {
  const MutexLock lock(mutex_);
  const LeaseId id = OwnerOf(target);
  if (id == LeaseId{}) return false;
  StopWaiting(target, id);
  targets_.at(target).holder = id;
  leases_.at(id).Add(&State::held, target);
  TakeAway(target, "an admin", batch);
  return true;
}

LeaseId Leases::OwnerOf(const Address& target) const {
  const Target* claim = Find(target);
  if (claim == nullptr) return {};
  if (claim->holder != LeaseId{}) return claim->holder;
  const LeaseId first = claim->waiters.front().lease;
  return BlockerOf(target, first) ? LeaseId{} : first;
}

absl::StatusOr<std::optional<uint64_t>> Leases::CheckWrite(LeaseId id, const Write& write) const {
  std::pair checked(id, ClaimedSince(id, write));
  FaultPoint("check-write", &checked);
  return checked.second;
}

absl::StatusOr<std::optional<uint64_t>> Leases::ClaimedSince(LeaseId id, const Write& write) const {
  if (write.beside_claims) return std::nullopt;
  const MutexLock lock(mutex_);
  WK_RETURN_IF_ERROR(Explain(RivalOf(write.address, id)));
  std::optional<uint64_t> since;
  ForEachOverlap(write.address, [&since](const Address&, const Target& claim) {
    since = std::min(since.value_or(claim.since), claim.since);
    return true;
  });
  if (since || id == LeaseId{} || write.unclaimed || write.address.is_resource()) return since;
  return Aborted("is not claimed by this lease, or no longer; claim it and load it again");
}

absl::Status Leases::CheckUnclaimed(const std::string& world) const {
  const MutexLock lock(mutex_);
  return At(Address::World(world).ToString(), Explain(RivalOf(Address::World(world), {})));
}

void Leases::TakeAll(const std::string& world, Batch& batch) {
  const MutexLock lock(mutex_);
  std::vector<Address> taken;
  ForEachOverlap(Address::World(world), [&taken](const Address& overlap, const Target&) {
    taken.push_back(overlap);
    return true;
  });
  for (const Address& each : taken) TakeAway(each, "the end of its world", batch);
}

}  // namespace worldkeep
