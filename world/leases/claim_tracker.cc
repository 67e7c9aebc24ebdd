#include "world/leases/claim_tracker.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kClaimsAtOnce = 128;
constexpr size_t kNamesAtOnce = 4096;

bool IsGranted(const StoredObject& object) {
  return object.status.ok() || absl::IsNotFound(object.status);
}

RecordStore::Sink Into(std::vector<StoredObject>& objects) {
  return [&objects](StoredObject object) {
    objects.push_back(std::move(object));
    return absl::OkStatus();
  };
}

}  // namespace

void ClaimTracker::SetState(const Address& target, State state) {
  by_state_[std::exchange(entries_[target].state, state)].erase(target);
  by_state_[state].insert(target);
  if (state == State::kUnsent) unsent_.push_back(target);
}

std::vector<Address> ClaimTracker::First(State state, size_t most) {
  const std::set<Address>& all = by_state_[state];
  return {all.begin(), std::next(all.begin(), std::min(most, all.size()))};
}

void ClaimTracker::Want(const Address& target, Request request) {
  const bool fresh = !entries_.contains(target);
  entries_[target].requests.push_back(std::move(request));
  if (fresh) SetState(target, State::kUnsent);
  // A player who joins is not to wait behind a view full of columns.
  if (fresh && target.kind != ObjectKind::kColumn) unsent_.push_front(target);
  DropCancelled(target);
}

void ClaimTracker::DropCancelled(const Address& target) {
  const auto found = entries_.find(target);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  const auto cancelled = [](const Request& each) { return each.cancelled.stop_requested(); };
  if (entry.state == State::kWaiting && cancelled(entry.requests.front())) {
    SetState(target, State::kToRelease);
  }
  std::erase_if(entry.requests, cancelled);
  if (entry.state == State::kUnsent && entry.requests.empty()) SetState(target, State::kToRelease);
}

void ClaimTracker::Ended(const Address& target, uint64_t serial) {
  const auto found = entries_.find(target);
  if (found == entries_.end() || found->second.serial != serial) return;
  SetState(target, State::kToRelease);
}

void ClaimTracker::Released(const Address& target) {
  auto node = entries_.extract(target);
  if (node.empty()) return;
  by_state_[node.mapped().state].erase(target);
  for (Request& next : node.mapped().requests) Want(target, std::move(next));
}

// Storage may have granted it all the same, so it is released.
void ClaimTracker::Fail(const Address& target, const absl::Status& why) {
  std::deque<Request>& requests = entries_.at(target).requests;
  requests.front().deliver({}, {target, why});
  requests.pop_front();
  SetState(target, State::kToRelease);
}

void ClaimTracker::Lose(const Address& target, std::string_view why) {
  SetState(target, State::kLost);
  const auto& on_lost = entries_.at(target).options.on_lost;
  if (on_lost) on_lost(Aborted("{}: the claim is lost: {}", target.ToString(), why));
}

absl::Status ClaimTracker::EnsureLease(const std::stop_token& stop) {
  if (lease_ == LeaseId{}) {
    WK_ASSIGN_OR_RETURN(lease_, store_.OpenLease(request_, stop));
    sequence_ = 0;
    hooks_.opened(lease_);
  }
  while (!by_state_[State::kToTakeBack].empty()) WK_RETURN_IF_ERROR(TakeBack(stop));
  ready_lease_ = lease_;
  return absl::OkStatus();
}

void ClaimTracker::NoteApplied(const Sent& commit, Revision revision) {
  for (const auto& [address, exists] : commit.exists) {
    Entry* entry = Granted(address);
    if (entry == nullptr || entry->known.number > revision.number) continue;
    entry->known = revision;
    entry->exists = exists;
  }
}

absl::Status ClaimTracker::TakeBack(const std::stop_token& stop) {
  // So that our own change is not taken for another's. Under a lease that has ended, a request id
  // gets an answer only if it was applied.
  if (unanswered_) {
    const auto applied =
        store_.Commit({request_.holder, {}, unanswered_->id, unanswered_->lease, 1}, stop);
    if (IsTransient(applied.status()) || absl::IsCancelled(applied.status()))
      return applied.status();
    if (applied.ok()) NoteApplied(*unanswered_, *applied);
    unanswered_.reset();
  }

  std::vector<StoredObject> answers;
  const std::vector<Address> targets = First(State::kToTakeBack, kNamesAtOnce);
  const auto revision =
      store_.Claim({lease_, targets, ClaimMode::kTry, false}, stop, Into(answers));
  if (IsTransient(revision.status()) || absl::IsCancelled(revision.status()))
    return revision.status();
  if (absl::IsAborted(revision.status())) {
    StartOver();
    return Unavailable("the lease has ended again");
  }
  if (!revision.ok()) {
    for (const Address& target : targets) Lose(target, MessageOf(revision.status()));
    return absl::OkStatus();
  }
  for (const StoredObject& object : answers) {
    Entry& entry = entries_.at(object.address);
    if (IsGranted(object) && object.status.ok() == entry.exists &&
        revision->epoch == entry.known.epoch && object.revision.number <= entry.known.number) {
      entry.known = *revision;
      SetState(object.address, State::kHeld);
    } else {
      Lose(object.address, "the lease ended, and it has been claimed or changed since");
      lost_to_release_.push_back(object.address);
    }
  }
  return absl::OkStatus();
}

void ClaimTracker::Arrive(StoredObject object, Revision revision) {
  const Address target = object.address;
  Entry& entry = entries_.at(target);
  Request& request = entry.requests.front();
  if (absl::IsAborted(object.status) && request.options.mode != ClaimMode::kTry) {
    SetState(target, State::kWaiting);
    if (const auto on_waiting = std::exchange(request.options.on_waiting, nullptr)) on_waiting();
    return;
  }
  if (!IsGranted(object)) return Fail(target, object.status);
  const Claim claim = hooks_.make_claim(target, entry.serial = ++serial_);
  entry.claim = claim.target();
  entry.options = std::move(request.options);
  entry.loaded = object.revision;
  entry.known = revision;
  entry.exists = object.status.ok();
  request.deliver(claim, std::move(object));
  entry.requests.pop_front();
  SetState(target, State::kHeld);
}

void ClaimTracker::SendClaims() {
  // Only those of one mode and one world, so that a world that is not there fails no others.
  std::vector<Address> targets;
  std::pair<ClaimMode, std::string> kind;
  for (; !unsent_.empty() && targets.size() < kClaimsAtOnce; unsent_.pop_front()) {
    const Address& next = unsent_.front();
    if (!by_state_[State::kUnsent].contains(next) || std::ranges::count(targets, next) > 0)
      continue;
    const std::pair its(entries_.at(next).requests.front().options.mode, next.owner);
    if (!targets.empty() && its != kind) break;
    kind = its;
    targets.push_back(next);
  }

  std::vector<StoredObject> answers;
  const auto attempt = [&]() -> absl::StatusOr<Revision> {
    answers.clear();
    WK_RETURN_IF_ERROR(EnsureLease(closing_));
    return store_.Claim({lease_, targets, kind.first}, closing_, Into(answers));
  };
  absl::StatusOr<Revision> revision = attempt();
  if (absl::IsAborted(revision.status())) {
    Refresh(false, closing_);
    revision = attempt();
    if (absl::IsAborted(revision.status())) revision = Unavailable("the lease has ended again");
  }
  if (!revision.ok()) {
    for (const Address& target : targets) Fail(target, At(target.ToString(), revision.status()));
    return;
  }
  for (StoredObject& object : answers) Arrive(std::move(object), *revision);
}

absl::Status ClaimTracker::SendReleases() {
  const std::vector<Address> targets = First(State::kToRelease, kNamesAtOnce);
  CommitRequest request{request_.holder, {}, Uuid::Random(), lease_, ++sequence_, targets};
  for (const Address& target : lost_to_release_) {
    const Entry* entry = Granted(target);
    if (entry != nullptr && entry->state == State::kLost) request.release.push_back(target);
  }
  // A lease that has ended holds nothing.
  absl::Status status =
      lease_ == LeaseId{} ? absl::OkStatus() : store_.Commit(std::move(request), closing_).status();
  if (IsTransient(status)) return status;
  lost_to_release_.clear();
  for (const Address& target : targets) Released(target);
  return absl::OkStatus();
}

bool ClaimTracker::Send() {
  if (closing_.stop_requested()) return false;
  const auto any = [this](State state) { return !by_state_[state].empty(); };
  if (any(State::kToTakeBack)) EnsureLease(closing_).IgnoreError();
  const bool released =
      (!any(State::kToRelease) && lost_to_release_.empty()) || SendReleases().ok();
  if (any(State::kUnsent)) SendClaims();
  return any(State::kUnsent) || (released && any(State::kToRelease));
}

void ClaimTracker::WaitAgain() {
  for (const Address& target : First(State::kWaiting, SIZE_MAX)) SetState(target, State::kUnsent);
}

void ClaimTracker::StartOver() {
  ready_lease_ = lease_ = {};
  for (const Address& target : First(State::kHeld, SIZE_MAX)) {
    SetState(target, State::kToTakeBack);
    if (target.kind == ObjectKind::kWorld) Lose(target, "the lease ended");
  }
  WaitAgain();
}

void ClaimTracker::Refresh(bool waits_forgotten, const std::stop_token& stop) {
  if (lease_ == LeaseId{}) return;
  const absl::StatusOr<LeaseStatus> renewal = store_.RenewLease(lease_, 0, stop);
  if (absl::IsAborted(renewal.status())) StartOver();
  if (waits_forgotten) WaitAgain();
  if (!renewal.ok()) return;
  // What storage takes for ours, and we do not, comes of a call that was delayed.
  const auto state_of = [this](const Address& target) {
    if (!entries_.contains(target)) SetState(target, State::kToRelease);
    return entries_.at(target).state;
  };
  for (const Address& target : renewal->lost) {
    if (state_of(target) == State::kWaiting) SetState(target, State::kUnsent);
    if (state_of(target) == State::kHeld) Lose(target, "it was taken by force, or revoked");
  }
  for (const Address& target : renewal->available) {
    if (state_of(target) == State::kWaiting) SetState(target, State::kUnsent);
  }
  for (const auto& [target, by] : renewal->asked) {
    if (state_of(target) != State::kHeld) continue;
    if (const auto& on_asked = entries_.at(target).options.on_asked) on_asked(by);
  }
}

absl::StatusOr<Revision> ClaimTracker::Attempt(CommitRequest request) {
  WK_RETURN_IF_ERROR(EnsureLease({}));
  request.lease = lease_;
  request.sequence = ++sequence_;
  Sent sent{request.id, lease_};
  for (Write& write : request.writes) {
    if (write.delivery) continue;
    sent.exists[write.address] = !write.deletes();
    const Entry* own = Granted(write.address);
    const Entry* cover = own != nullptr || !write.address.in_world()
                             ? own
                             : Granted(Address::World(write.address.owner));
    write.unclaimed = cover == nullptr;
    if (cover != nullptr && cover->state == State::kLost) {
      // It may have been applied before the loss. If not, this revision gets it refused.
      write.read = kImpossibleRevision;
    } else if (own != nullptr && write.read.number >= own->loaded.number) {
      write.read = own->known;
    }
  }
  absl::StatusOr<Revision> revision = store_.Commit(std::move(request), {});
  if (revision.ok()) NoteApplied(sent, *revision);
  if (IsTransient(revision.status())) unanswered_ = std::move(sent);
  return revision;
}

absl::StatusOr<Revision> ClaimTracker::Commit(CommitRequest request,
                                              const std::vector<Claim>& releases) {
  for (const Claim& claim : releases) {
    const Entry* entry = Granted(*claim.target());
    if (entry != nullptr && entry->claim == claim.target())
      request.release.push_back(*claim.target());
  }
  const std::vector<Address> released = request.release;
  // A copy, since storage consumes the request, and a new lease may have to send it again.
  absl::StatusOr<Revision> revision = Attempt(request);
  if (absl::IsAborted(revision.status())) {
    Refresh(false, {});
    if (lease_ == LeaseId{}) revision = Attempt(std::move(request));
  }
  WK_RETURN_IF_ERROR(revision.status());
  for (const Address& target : released) Released(target);
  return revision;
}

ClaimTracker::Entry* ClaimTracker::Granted(const Address& target) {
  const auto found = entries_.find(target);
  return found == entries_.end() || found->second.claim == nullptr ? nullptr : &found->second;
}

void ClaimTracker::Close() {
  for (auto& [target, entry] : std::exchange(entries_, {})) {
    for (const Request& request : entry.requests) {
      request.deliver({}, {target, absl::CancelledError("the lease is closed")});
    }
  }
  // If this fails, the lease expires.
  if (lease_ != LeaseId{}) store_.CloseLease(lease_).IgnoreError();
}

absl::Status ClaimTracker::Fork(ForkRequest request) {
  WK_RETURN_IF_ERROR(EnsureLease(closing_));
  request.lease = lease_;
  return store_.ForkWorld(request).status();
}

}  // namespace worldkeep
