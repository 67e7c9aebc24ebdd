#include "luanti/bridge/world_claim.h"

#include "util/backoff.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {

absl::Status Uplink::Persist(absl::FunctionRef<absl::Status()> call) const {
  for (int failures = 1; !stop.stop_requested(); ++failures) {
    absl::Status status = call();
    if (!IsTransient(status)) {
      if (failures > 1) log({{"event", "service_back"}});
      return status;
    }
    if (failures == 1)
      log({{"event", "service_awaited"}, {"message", Printable(MessageOf(status))}});
    WaitOrStop(Backoff(std::min(failures, 6)), stop);
  }
  return absl::CancelledError("the bridge is stopping");
}

absl::StatusOr<std::optional<LogEntry>> Uplink::LastChangeAfter(uint64_t revision) const {
  for (LogQuery query{.scope = {world}, .after = revision, .limit = 16}; query.up_to != 0;) {
    absl::StatusOr<LogPage> page;
    WK_RETURN_IF_ERROR(Persist([&] { return (page = store.Log(query)).status(); }));
    for (const LogEntry& entry : page->entries) {
      const auto files = std::ranges::count_if(
          entry.changes, [](const LogEntry::Change& each) { return each.address.is_resource(); });
      if (files < std::ssize(entry.changes)) return entry;
    }
    query.up_to = page->next;
  }
  return std::nullopt;
}

absl::StatusOr<std::unique_ptr<WorldClaim>> WorldClaim::Take(const Uplink& uplink,
                                                             absl::FunctionRef<bool()> wanted) {
  constexpr std::chrono::milliseconds kPause(200);
  std::unique_ptr<WorldClaim> claim(new WorldClaim(uplink));
  for (std::string said; wanted(); WaitOrStop(kPause, uplink.stop)) {
    absl::StatusOr<Revision> revision;
    const absl::Status status =
        uplink.Persist([&] { return (revision = claim->TryClaim()).status(); });
    if (status.ok()) {
      claim->known_ = *revision;
      return claim;
    }
    if (!absl::IsAborted(status)) return status;
    if (std::exchange(said, MessageOf(status)) != MessageOf(status))
      uplink.log({{"event", "world_awaited"}, {"message", Printable(said)}});
  }
  return absl::CancelledError("the game has left");
}

WorldClaim::~WorldClaim() {
  heartbeat_ = {};
  // If this fails, the lease runs out.
  if (lease_ != LeaseId{}) uplink_.store.CloseLease(lease_).IgnoreError();
}

void WorldClaim::Note(const absl::StatusOr<LeaseStatus>& renewal) {
  State held = State::kHeld;
  if (absl::IsAborted(renewal.status())) state_.compare_exchange_strong(held, State::kLapsed);
  if (renewal.ok() && !renewal->lost.empty()) state_ = State::kLost;
}

absl::StatusOr<Revision> WorldClaim::TryClaim() {
  RemoteStore& store = uplink_.store;
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const WorldInfo* world = universe.FindWorld(uplink_.world);
  if (world == nullptr || world->origin.game != games::kLuanti ||
      (world_id_ != 0 && world->id != world_id_))
    return FailedPrecondition("there is no world \"{}\" of Luanti, or it has been replaced",
                              uplink_.world);
  // Its import or its job has to be able to go on.
  if (world->incomplete)
    return Aborted("world \"{}\" is incomplete; `worldkeep jobs` shows what has yet to finish",
                   world->name);
  world_id_ = world->id;
  if (state_ == State::kLapsed) {
    heartbeat_ = {};
    WK_ASSIGN_OR_RETURN(lease_, store.OpenLease({uplink_.holder}, uplink_.stop));
    sequence_ = 0;
    state_ = State::kHeld;
    heartbeat_ = std::jthread([this, lease = lease_](const std::stop_token& stop) {
      for (uint64_t version = 0; !stop.stop_requested() && state_ == State::kHeld;) {
        const absl::StatusOr<LeaseStatus> renewal = uplink_.store.RenewLease(lease, version, stop);
        Note(renewal);
        if (renewal.ok()) version = renewal->version;
        if (!renewal.ok()) WaitOrStop(Backoff(4), stop);
      }
    });
  }
  absl::Status granted;
  WK_ASSIGN_OR_RETURN(const Revision revision,
                      store.Claim({lease_, {Address::World(world->name)}, ClaimMode::kTry, false},
                                  uplink_.stop, [&granted](const StoredObject& answer) {
                                    granted = answer.status;
                                    return absl::OkStatus();
                                  }));
  WK_RETURN_IF_ERROR(granted);
  return revision;
}

absl::Status WorldClaim::TakeBack() {
  absl::StatusOr<Revision> revision;
  WK_RETURN_IF_ERROR(uplink_.Persist([&] { return (revision = TryClaim()).status(); }));
  WK_ASSIGN_OR_RETURN(const std::optional<LogEntry> change, uplink_.LastChangeAfter(known_.number));
  if (change || revision->epoch != known_.epoch || revision->number < known_.number)
    return Aborted("it has been changed meanwhile");
  known_ = *revision;
  return absl::OkStatus();
}

absl::Status WorldClaim::Check() {
  if (state_ == State::kLapsed) {
    const absl::Status taken = TakeBack();
    uplink_.log(
        {{"event", "lease_ran_out"},
         {"message", taken.ok() ? "the world is claimed again" : Printable(MessageOf(taken))}});
    if (!taken.ok()) state_ = State::kLost;
  }
  if (state_ != State::kLost) return absl::OkStatus();
  return Aborted(
      "world \"{}\" has been taken from this server, as by a forced rollback, so what it has in "
      "memory is out of date; start it again",
      uplink_.world);
}

absl::StatusOr<Revision> WorldClaim::Commit(std::vector<Write> writes) {
  CommitRequest request{uplink_.holder, std::move(writes), Uuid::Random()};
  while (true) {
    WK_RETURN_IF_ERROR(Check());
    request.lease = lease_;
    request.sequence = ++sequence_;
    // Its id gets an answer if it was applied, also under a lease that has ended.
    absl::StatusOr<Revision> revision;
    const absl::Status status = uplink_.Persist(
        [&] { return (revision = uplink_.store.Commit(request, uplink_.stop)).status(); });
    if (status.ok()) return known_ = *revision;
    if (!absl::IsAborted(status)) return status;
    uplink_
        .Persist([&] {
          const absl::StatusOr<LeaseStatus> renewal =
              uplink_.store.RenewLease(lease_, 0, uplink_.stop);
          Note(renewal);
          return renewal.status();
        })
        .IgnoreError();
    if (state_ == State::kHeld) return status;
  }
}

}  // namespace worldkeep::luanti
