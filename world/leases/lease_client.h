// A lease in terms of stored objects and commit requests: the threads around a ClaimTracker. Lease
// is this for games, and a World uses it directly. Threads may share it, and no call blocks.
#pragma once

#include <atomic>
#include <thread>

#include "util/thread_pool.h"
#include "world/leases/claim_tracker.h"

namespace worldkeep {

class LeaseClient {
 public:
  LeaseClient(std::shared_ptr<RecordStore> records, const LeaseRequest& lease);
  ~LeaseClient();

  // `convert` is absl::StatusOr<T>(Claim, StoredObject), and runs on a thread of the lease.
  template <class T, class Convert>
  Future<T> Want(const Address& target, ClaimOptions options, Convert convert) {
    const auto state = std::make_shared<detail::FutureState<T>>();
    Want(target, std::move(options), state->stop().get_token(),
         [state, convert](Claim claim, StoredObject object) {
           state->Complete(claim.target() == nullptr
                               ? absl::StatusOr<T>(object.status)
                               : convert(std::move(claim), std::move(object)));
         });
    return Future<T>(state);
  }

  // `pack` runs on a thread of the lease.
  Future<Revision> Commit(std::function<absl::StatusOr<CommitRequest>()> pack,
                          std::vector<Claim> releases = {});
  Future<Done> Fork(ForkRequest request);

  // The first claim or commit opens it anyway.
  Future<LeaseId> Open();
  // Zero while it is not open, or has yet to take back its claims.
  LeaseId id() const { return tracker_.ready_lease(); }
  // Whether the heartbeat has been answered since the last call.
  bool TakeHeartbeat() { return heartbeat_answered_.exchange(false); }

  const std::string& holder() const { return holder_; }

 private:
  // `answer` gets an empty claim for a failure. If the claim is cancelled it is called at once, and
  // may be called again.
  void Want(const Address& target, ClaimOptions options, const std::stop_token& cancelled,
            std::function<void(Claim, StoredObject)> answer);
  Claim MakeClaim(const Address& target, uint64_t serial);
  // Runs `task` on the tracker's thread. Sending waits for all that is queued, so that one call can
  // carry many claims.
  void Call(std::function<void()> task);
  void SendSoon();
  void Heartbeat(LeaseId id, const std::stop_token& stop);

  std::shared_ptr<RecordStore> records_;
  std::string holder_;
  std::stop_source closing_;
  std::atomic<int> commits_ = 0;
  std::atomic<bool> heartbeat_answered_ = false;
  bool send_queued_ = false;  // on the tracker's thread, as are the two below
  ClaimTracker tracker_;
  std::jthread heartbeat_;

  ThreadPool decoder_{1};
  ThreadPool caller_{1};  // the tracker's thread
  ThreadPool packer_{1};
  std::shared_ptr<ClosableExecutor> closable_packer_ = std::make_shared<ClosableExecutor>(packer_);
};

// For a `convert` that gives a holder.
template <class Store>
absl::StatusOr<Claimed<Store>> WithClaim(Claim claim, absl::StatusOr<Holder<Store>> holder) {
  if (absl::IsNotFound(holder.status())) return Claimed<Store>{std::move(claim), std::nullopt};
  WK_RETURN_IF_ERROR(holder.status());
  return Claimed<Store>{std::move(claim), *std::move(holder)};
}

}  // namespace worldkeep
