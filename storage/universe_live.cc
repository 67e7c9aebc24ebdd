// The calls of a Universe that are about leases and streams.
#include "chunks/names.h"
#include "storage/ticking_cursor.h"
#include "storage/universe.h"
#include "storage/view_cursor.h"
#include "util/errors.h"
#include "util/mutex.h"

namespace worldkeep {
namespace {

// Lets a thread wait for a wake, also one that came before it began to.
class WakeSignal {
 public:
  std::function<void()> waker() {
    return [this] {
      const MutexLock lock(mutex_);
      woken_ = true;
      changed_.NotifyOne();
    };
  }

  // Returns false if the time came first.
  absl::StatusOr<bool> Wait(const std::stop_token& stop,
                            std::chrono::steady_clock::time_point until =
                                std::chrono::steady_clock::now() + std::chrono::hours(1)) {
    const std::stop_callback on_stop(stop, waker());
    MutexLock lock(mutex_);
    while (!woken_ && changed_.WaitUntil(lock, until)) continue;
    if (stop.stop_requested()) return absl::CancelledError("the call was cancelled");
    return std::exchange(woken_, false);
  }

  template <class Cursor>
  auto NextOf(Cursor& cursor, const std::stop_token& stop)
      -> absl::StatusOr<std::remove_cvref_t<decltype(**cursor.Next())>> {
    while (!stop.stop_requested()) {
      WK_ASSIGN_OR_RETURN(auto next, cursor.Next());
      if (next) return *std::move(next);
      Wait(stop).IgnoreError();
    }
    return absl::CancelledError("the stream was cancelled");
  }

 private:
  Mutex mutex_;
  CondVar changed_;
  bool woken_ ABSL_GUARDED_BY(mutex_) = false;
};

class LocalViewStream final : public ViewStream {
 public:
  LocalViewStream(ChangeFeed& feed, std::stop_token stop)
      : stop_(std::move(stop)), cursor_(feed, wakes_.waker()) {}

  void Move(ViewRequest request) override { cursor_.Move(std::move(request)); }
  absl::StatusOr<ViewBatch> Next() override { return wakes_.NextOf(cursor_, stop_); }

 private:
  std::stop_token stop_;
  WakeSignal wakes_;
  ViewCursor cursor_;
};

}  // namespace

absl::Status Universe::Expire(std::chrono::milliseconds elapsed) {
  feed_.NotifyProgress();
  board_.DropEnded();
  const std::vector<LeaseId> expired = leases_.Advance(elapsed);
  since_round_ += elapsed;
  if (expired.empty() && since_round_ < std::chrono::seconds(1)) return absl::OkStatus();
  return committer_.Run([&](Transaction& transaction) {
    for (const LeaseId id : expired) {
      if (leases_.IsExpired(id)) leases_.End(id, "lease_expired", transaction.unversioned());
    }
    EndTemporaryWorlds(transaction);
    EndIdleHolds(transaction, std::exchange(since_round_, {}));
    return absl::OkStatus();
  });
}

absl::StatusOr<LeaseId> Universe::OpenLease(const LeaseRequest& request,
                                            const std::stop_token& /*stop*/) {
  WK_RETURN_IF_ERROR(CheckAuthor(request.holder));
  WK_RETURN_IF_ERROR(CheckLeaseTime(request.time));
  const LeaseId id{Uuid::Random().low};
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) {
    return leases_.Open(id, request, transaction.unversioned());
  }));
  return id;
}

absl::StatusOr<LeaseStatus> Universe::RenewLease(LeaseId lease, uint64_t known,
                                                 const std::stop_token& stop) {
  WK_ASSIGN_OR_RETURN(const Leases::Time time, leases_.Renew(lease));
  const auto until = std::chrono::steady_clock::now() + time / 3;
  WakeSignal wakes;
  const std::shared_ptr<void> listening = leases_.Listen(lease, wakes.waker());
  for (bool in_time = true;;) {
    WK_ASSIGN_OR_RETURN(std::optional<LeaseStatus> status,
                        leases_.StatusOf(lease, known, !in_time));
    if (status) return *std::move(status);
    WK_ASSIGN_OR_RETURN(in_time, wakes.Wait(stop, until));
  }
}

absl::Status Universe::CloseLease(LeaseId lease) {
  absl::Status closed = committer_.Run([&](Transaction& transaction) {
    leases_.End(lease, "lease_closed", transaction.unversioned());
    EndTemporaryWorlds(transaction);
    return absl::OkStatus();
  });
  board_.DropEnded();
  return closed;
}

absl::StatusOr<LoadCursor> Universe::StartClaim(const ClaimRequest& request) {
  if (request.targets.size() > kMaxLoadAddresses) {
    return Invalid("{} targets are beyond the limit of {} for a call", request.targets.size(),
                   kMaxLoadAddresses);
  }
  for (const Address& target : request.targets) WK_RETURN_IF_ERROR(CheckTarget(target));
  std::vector<absl::Status> answers;
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) -> absl::Status {
    const UniverseState& base = transaction.base();
    for (const Address& target : request.targets) {
      WK_RETURN_IF_ERROR(base.FindOwner(target.in_world(), target.owner).status());
    }
    WK_ASSIGN_OR_RETURN(
        answers, leases_.Claim(request, base.universe.revision.number, transaction.unversioned()));
    return absl::OkStatus();
  }));
  return LoadCursor::OfClaims(feed_.state(), request, std::move(answers),
                              leases_.TakesDeliveries(request.lease));
}

absl::StatusOr<Revision> Universe::Claim(const ClaimRequest& request, const std::stop_token& stop,
                                         const Sink& sink) {
  WK_ASSIGN_OR_RETURN(LoadCursor cursor, StartClaim(request));
  return cursor.Drain(stop, sink);
}

absl::StatusOr<ClaimPage> Universe::ListClaims(const ClaimPageRequest& request) {
  return leases_.List(request);
}

absl::StatusOr<uint64_t> Universe::Revoke(const RevokeRequest& request) {
  uint64_t ended = 0;
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) {
    for (const Address& target : request.targets)
      ended += leases_.Revoke(target, transaction.unversioned()) ? 1 : 0;
    for (const LeaseId id : request.leases)
      ended += leases_.End(id, "lease_revoked", transaction.unversioned());
    EndTemporaryWorlds(transaction);
    return absl::OkStatus();
  }));
  return ended;
}

absl::StatusOr<ShareUpdate> Universe::Share(ShareRequest request, const std::stop_token& /*stop*/) {
  return board_.Share(std::move(request));
}

std::unique_ptr<ViewStream> Universe::WatchViews(const std::stop_token& stop) {
  return std::make_unique<LocalViewStream>(feed_, stop);
}

absl::Status Universe::WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                                    const std::function<absl::Status(TickingUpdate)>& sink) {
  WakeSignal wakes;
  TickingCursor cursor(feed_, query, wakes.waker());
  while (true) {
    WK_ASSIGN_OR_RETURN(TickingUpdate update, wakes.NextOf(cursor, stop));
    WK_RETURN_IF_ERROR(sink(std::move(update)));
  }
}

}  // namespace worldkeep
