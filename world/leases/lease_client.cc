#include "world/leases/lease_client.h"

#include "chunks/names.h"
#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr int kMaxWaitingCommits = 4096;

}  // namespace

LeaseClient::LeaseClient(std::shared_ptr<RecordStore> records, const LeaseRequest& lease)
    : records_(std::move(records)),
      holder_(lease.holder),
      tracker_(*records_, lease, closing_.get_token(),
               {std::bind_front(&LeaseClient::MakeClaim, this), [this](LeaseId id) {
                  heartbeat_ = std::jthread(
                      [this, id](const std::stop_token& stop) { Heartbeat(id, stop); });
                }}) {}

LeaseClient::~LeaseClient() {
  closing_.request_stop();
  closable_packer_->Close();
  packer_.Finish();
  RunOn<Done>(caller_, []() -> absl::StatusOr<Done> { return Done(); }).Get().IgnoreError();
  heartbeat_ = {};
  caller_.Finish();
  tracker_.Close();
}

void LeaseClient::Want(const Address& target, ClaimOptions options,
                       const std::stop_token& cancelled,
                       std::function<void(Claim, StoredObject)> answer) {
  if (const absl::Status status = CheckTarget(target); !status.ok())
    return answer({}, {target, status});
  const auto on_cancel = std::make_shared<std::stop_callback<std::function<void()>>>(
      cancelled, [this, packer = closable_packer_, answer, target] {
        answer({}, {target, absl::CancelledError("the claim was cancelled")});
        packer->Execute(
            [this, target] { Call([this, target] { tracker_.DropCancelled(target); }); });
      });
  const auto deliver = [this, on_cancel, answer = std::move(answer)](Claim claim,
                                                                     StoredObject object) {
    decoder_.Execute([answer, claim = std::move(claim), object = std::move(object)]() mutable {
      answer(std::move(claim), std::move(object));
    });
  };
  Call([this, target, request = ClaimTracker::Request{std::move(options), cancelled, deliver}] {
    tracker_.Want(target, request);
  });
}

Future<Revision> LeaseClient::Commit(std::function<absl::StatusOr<CommitRequest>()> pack,
                                     std::vector<Claim> releases) {
  if (++commits_ > kMaxWaitingCommits) {
    --commits_;
    return Future<Revision>::Ready(
        Exhausted("the limit of {} waiting commits is reached", kMaxWaitingCommits));
  }
  const auto state = std::make_shared<detail::FutureState<Revision>>();
  packer_.Execute([this, state, pack = std::move(pack), releases = std::move(releases)] {
    Call([this, state, releases, request = pack()]() mutable {
      --commits_;
      if (state->stop().stop_requested())
        request = absl::CancelledError("the commit was cancelled");
      state->Complete(request.ok() ? tracker_.Commit(*std::move(request), releases)
                                   : request.status());
    });
  });
  return Future<Revision>(state);
}

Future<Done> LeaseClient::Fork(ForkRequest request) {
  const auto state = std::make_shared<detail::FutureState<Done>>();
  request.author = holder_;
  packer_.Execute([this, state, request = std::move(request)] {
    Call([this, state, request] {
      const absl::Status status = tracker_.Fork(request);
      state->Complete(status.ok() ? absl::StatusOr<Done>(Done()) : status);
    });
  });
  return Future<Done>(state);
}

Future<LeaseId> LeaseClient::Open() {
  const auto state = std::make_shared<detail::FutureState<LeaseId>>();
  Call([this, state] {
    const absl::Status status = tracker_.EnsureLease(closing_.get_token());
    state->Complete(status.ok() ? absl::StatusOr<LeaseId>(id()) : status);
  });
  return Future<LeaseId>(state);
}

Claim LeaseClient::MakeClaim(const Address& target, uint64_t serial) {
  // By way of the packer, so that the release comes after the commits that are there.
  return Claim(
      {new Address(target), [this, packer = closable_packer_, serial](const Address* ended) {
         packer->Execute([this, serial, target = *ended] {
           Call([this, serial, target] { tracker_.Ended(target, serial); });
         });
         delete ended;
       }});
}

void LeaseClient::Call(std::function<void()> task) {
  caller_.Execute([this, task = std::move(task)] {
    task();
    SendSoon();
  });
}

void LeaseClient::SendSoon() {
  if (closing_.stop_requested() || std::exchange(send_queued_, true)) return;
  caller_.Execute([this] {
    send_queued_ = false;
    if (tracker_.Send()) SendSoon();
  });
}

// An answer may be out of date by the time the tracker handles it, so the tracker asks again.
void LeaseClient::Heartbeat(LeaseId id, const std::stop_token& stop) {
  uint64_t version = 0;
  for (int failures = 0; !stop.stop_requested();) {
    const absl::StatusOr<LeaseStatus> renewal = records_->RenewLease(id, version, stop);
    const bool forgotten = renewal.ok() && renewal->waits_forgotten;
    const bool eventful =
        renewal.ok() ? forgotten || !renewal->empty() : absl::IsAborted(renewal.status());
    if (!closing_.stop_requested()) {
      Call([this, eventful, forgotten] {
        if (eventful) tracker_.Refresh(forgotten, closing_.get_token());
      });
    }
    failures = renewal.ok() ? 0 : failures + 1;
    if (renewal.ok()) {
      version = renewal->version;
      heartbeat_answered_ = true;
    }
    if (failures > 0) WaitOrStop(Backoff(failures), stop);
  }
}

}  // namespace worldkeep
