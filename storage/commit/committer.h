// Puts transactions in order, and writes those that wait together with one sync. Threads may share
// it.
#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>

#include "storage/commit/transaction.h"
#include "storage/streams/change_feed.h"
#include "util/mutex.h"
#include "util/thread_pool.h"

namespace worldkeep {

class Committer {
 public:
  using Clock = std::function<std::chrono::system_clock::time_point()>;
  // It sees every earlier transaction, and runs on the thread of any caller, one at a time. What it
  // changes outside the transaction must come after the last thing that can fail.
  using Build = absl::FunctionRef<absl::Status(Transaction&)>;

  Committer(Engine& engine, ChangeFeed& feed, Clock clock)
      : engine_(engine), feed_(feed), clock_(std::move(clock)) {}

  // Returns the revision after the transaction, once that is durable and published.
  absl::StatusOr<Revision> Commit(Build build);
  absl::Status Run(Build build) { return Commit(build).status(); }

  WallTime Now() const { return floor<std::chrono::microseconds>(clock_()); }
  uint64_t syncs() const { return syncs_; }

 private:
  struct Writer {
    Build build;
    std::optional<absl::StatusOr<Revision>> result{};
    bool done = false;  // guarded by the committer's mutex
    CondVar turn{};
  };

  struct Group {
    UniverseState next;
    Batch batch{};
    std::vector<ChangedColumn> changed{};
  };

  absl::StatusOr<Revision> CommitByStandIn(Build build);

  // Only the first writer calls these three, with the mutex released.
  void WriteGroup(const std::vector<Writer*>& writers);
  // Runs the transactions of the first writer and of as many more as fit, and gives each its
  // result. Nothing may be pending.
  Group BuildGroup(const std::vector<Writer*>& writers);
  absl::Status FlushPending();

  Engine& engine_;
  ChangeFeed& feed_;
  Clock clock_;
  std::atomic<uint64_t> syncs_ = 0;
  std::atomic<uint64_t> arrivals_ = 0;

  Mutex mutex_;
  std::deque<Writer*> writers_ ABSL_GUARDED_BY(mutex_);

  // The first writer's. A batch whose write failed may be on disk all the same, so nothing else can
  // take its revisions: it is written again until that succeeds.
  std::optional<Group> pending_;

  // Commits for threads of low priority. Such a thread would write its group slowly, with games
  // waiting behind it. This way they also wait behind one of its transactions at most.
  ThreadPool stand_in_{1};
};

}  // namespace worldkeep
