// Who is alive, what each has claimed, and who waits. Threads may share it.
//
// Calls that take a batch run inside a transaction, and add to it what has to outlast a restart.
// That is all but the waiting, and the time that a lease has left.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "storage/event_sink.h"
#include "storage/format/lease_entries.h"
#include "util/mutex.h"

namespace worldkeep {

class Leases {
 public:
  using Time = std::chrono::milliseconds;

  // `log` hears of leases that begin and end, and of claims that are taken away.
  Leases(uint32_t run, EventSink log) : run_(uint64_t{run} << 32), log_(std::move(log)) {}

  absl::Status Load(const EngineSnapshot& snapshot);

  absl::Status Open(LeaseId id, const LeaseRequest& request, Batch& batch);
  // Returns how many claims it had. `why` is for the log.
  size_t End(LeaseId id, const char* why, Batch& batch);

  // For each target OK, or ABORTED with its holder.
  absl::StatusOr<std::vector<absl::Status>> Claim(const ClaimRequest& request, uint64_t revision,
                                                  Batch& batch);
  // Returns whether it was claimed.
  bool Revoke(const Address& target, Batch& batch);

  // Fails if the commit may not be applied. If it is the last one of its lease, sent again, returns
  // the revision that it was answered with.
  absl::StatusOr<std::optional<uint64_t>> CheckCommit(const CommitRequest& request) const;
  // The revision since which the writer has had the object to itself, if it has.
  absl::StatusOr<std::optional<uint64_t>> CheckWrite(LeaseId id, const Write& write) const;
  absl::Status CheckUnclaimed(const std::string& world) const;
  absl::Status CheckOpen(LeaseId id) const;
  // Whether that token opened it. One that has ended is anybody's.
  bool IsOf(LeaseId id, const std::string& token) const;
  ClientId ClientOf(LeaseId id) const;
  // The lease that has claimed the object or its world. Zero if none has.
  LeaseId HolderOf(const Address& object) const;
  bool TakesDeliveries(LeaseId id) const;
  // For a world that ends.
  void TakeAll(const std::string& world, Batch& batch);
  void NoteCommit(const CommitRequest& request, uint64_t revision, Batch& batch);

  // Lets time pass, and returns the leases whose time is up. Only this moves their clock, so a
  // service that is paused expires nobody.
  std::vector<LeaseId> Advance(Time time);
  bool IsExpired(LeaseId id) const;

  // Returns the lease's time.
  absl::StatusOr<Time> Renew(LeaseId id);
  // None if it is still of the version `known`.
  absl::StatusOr<std::optional<LeaseStatus>> StatusOf(LeaseId id, uint64_t known,
                                                      bool even_if_same) const;
  // Calls `wake`, which must not block, whenever the lease's status may have changed, for as long
  // as the result is kept.
  std::shared_ptr<void> Listen(LeaseId id, std::function<void()> wake);

  // Makes a heartbeat that waits answer now.
  void Wake(LeaseId id);

  ClaimPage List(const ClaimPageRequest& request, const Grant& access = {}) const;
  // Leases and claims.
  std::pair<size_t, size_t> Count() const;

 private:
  struct State {
    LeaseEntry entry;
    Time deadline{};
    uint32_t version = 1;
    std::set<Address> held{};
    std::set<Address> lost{};
    std::set<Address> awaited{};
    ClientId client{};
    size_t weight = 0;  // of those three sets

    void Add(std::set<Address> State::*set, const Address& target);
    // Returns whether it was there.
    bool Remove(std::set<Address> State::*set, const Address& target);
  };

  struct Waiter {
    LeaseId lease;
    bool asks;
  };

  struct Target {
    LeaseId holder{};
    uint64_t since = 0;
    std::vector<Waiter> waiters{};
  };

  struct Blocker {
    LeaseId lease;
    const char* how;
  };

  absl::StatusOr<std::optional<uint64_t>> ClaimedSince(LeaseId id, const Write& write) const;
  absl::Status CheckAlive(LeaseId id) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  const Target* Find(const Address& target) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Visits the claims that overlap the target for as long as `visit` returns true.
  void ForEachOverlap(const Address& target,
                      absl::FunctionRef<bool(const Address&, const Target&)> visit) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Another lease that has the target, and one that has it or comes before `id`.
  std::optional<Blocker> RivalOf(const Address& target, LeaseId id) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  std::optional<Blocker> BlockerOf(const Address& target, LeaseId id) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Its holder, or the first in line if it is kept free for that one.
  LeaseId OwnerOf(const Address& target) const ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status Explain(const std::optional<Blocker>& blocker) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  absl::Status ClaimOne(const Address& target, LeaseId id, ClaimMode mode, uint64_t revision,
                        Batch& batch) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Wait(const Address& target, LeaseId id, bool asks) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void StopWaiting(const Address& target, LeaseId id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Release(const Address& target, LeaseId id, Batch& batch)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TakeAway(const Address& target, const std::string& by, Batch& batch)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Freed(const Address& target) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Notify(LeaseId id) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const uint64_t run_;  // the high half of each version, so that a restart shows
  EventSink log_;
  mutable Mutex mutex_;
  Time now_ ABSL_GUARDED_BY(mutex_) = {};
  std::map<LeaseId, State> leases_ ABSL_GUARDED_BY(mutex_);
  std::map<Address, Target> targets_ ABSL_GUARDED_BY(mutex_);
  std::set<Address> asked_ ABSL_GUARDED_BY(mutex_);
  std::multimap<LeaseId, std::function<void()>> listeners_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
