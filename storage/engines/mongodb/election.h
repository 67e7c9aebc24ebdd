// Which node leads. The leader counts up a document; another takes over once that has stood still
// for a lease by its own clock, and the leader stops before then by its. No two clocks are
// compared.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "storage/engines/mongodb/pace.h"
#include "util/mutex.h"

namespace worldkeep::mongodb {

// One node's time as the leader. Once over it stays so. Threads may share it.
class Term {
 public:
  // Time since the machine started, sleep included.
  static std::chrono::nanoseconds Now();

  // `asked` is from before the lease was taken.
  Term(std::shared_ptr<Connection> connection, int64_t number, std::chrono::milliseconds lease,
       std::chrono::nanoseconds asked);
  // Lets another node take over at once.
  ~Term();

  std::shared_ptr<Connection> connection(Work work) { return pace_.connection(work); }
  int64_t number() const { return number_; }

  // UNAVAILABLE, with the cause, once it is over.
  absl::Status Check();
  absl::Status End(const absl::Status& cause);
  // The same after a second, in which the call that met the cause can still answer with it.
  absl::Status EndSoon(const absl::Status& cause);
  // Repeats `attempt` for long enough to outlast an election in MongoDB, and then ends the term. A
  // failure that is not transient is returned at once.
  absl::Status Retry(Work work,
                     absl::FunctionRef<absl::Status(const std::shared_ptr<Connection>&)> attempt);

 private:
  // Whether the lease is still this term's.
  absl::StatusOr<bool> Update(const Bson& update) const;
  absl::Status EndAt(std::chrono::nanoseconds time, const absl::Status& cause);
  void Extend(std::chrono::nanoseconds asked);
  void Renew(const std::stop_token& stop);

  const std::shared_ptr<Connection> connection_;  // for the lease; its timeout never grows
  Pace pace_{connection_};
  const int64_t number_;
  const std::chrono::milliseconds lease_;
  std::atomic<std::chrono::nanoseconds> until_;
  std::atomic<std::chrono::nanoseconds> end_ = std::chrono::nanoseconds::max();
  Mutex mutex_;  // end_ is changed under it too
  absl::Status cause_ ABSL_GUARDED_BY(mutex_);
  std::jthread renewer_;
};

// For one thread at a time.
class Candidate {
 public:
  Candidate(std::shared_ptr<Connection> connection, std::chrono::milliseconds lease)
      : connection_(std::move(connection)), lease_(lease) {}

  // Null while another node leads.
  absl::StatusOr<std::shared_ptr<Term>> Try(const std::string& node);

  bool other_is_alive() const { return other_is_alive_; }
  const std::string& leader() const { return leader_; }

 private:
  std::shared_ptr<Connection> connection_;
  std::chrono::milliseconds lease_;
  std::optional<std::pair<int64_t, int64_t>> seen_;  // a term and its count
  std::chrono::nanoseconds seen_since_{};
  bool other_is_alive_ = false;
  std::string leader_;
};

}  // namespace worldkeep::mongodb
