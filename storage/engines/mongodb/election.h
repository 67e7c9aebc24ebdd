// Which node leads. The leader counts up a document; another takes over once that has stood still
// for a lease by its own clock, and the leader stops before then by its. No two clocks are
// compared.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "storage/engines/mongodb/pace.h"

namespace worldkeep::mongodb {

// One node's time as the leader. Once over it stays so. Threads may share it.
class Term {
 public:
  // Since the machine started, with the time that it has slept.
  static std::chrono::nanoseconds Now();

  // `asked` is from before the lease was taken.
  Term(std::shared_ptr<Link> link, int64_t number, std::chrono::milliseconds lease,
       std::chrono::nanoseconds asked);
  // Leaves the lead to the others at once.
  ~Term();

  std::shared_ptr<Link> link(Work work) { return pace_.link(work); }
  int64_t number() const { return number_; }

  // UNAVAILABLE, with the cause, once it is over.
  absl::Status Check();
  absl::Status End(const absl::Status& cause);
  // The same after a second, in which the call that met the cause can still answer with it.
  absl::Status EndSoon(const absl::Status& cause);
  // Repeats `attempt` for long enough to outlast an election in MongoDB, and then ends the term. A
  // failure that will not pass is returned at once.
  absl::Status Persist(Work work,
                       absl::FunctionRef<absl::Status(const std::shared_ptr<Link>&)> attempt);

 private:
  // Whether the lease is still this term's.
  absl::StatusOr<bool> Update(const Bson& update) const;
  absl::Status EndAt(std::chrono::nanoseconds time, const absl::Status& cause);
  void Extend(std::chrono::nanoseconds asked);
  void Renew(const std::stop_token& stop);

  const std::shared_ptr<Link> link_;  // the lease's calls never wait longer than its timeout
  Pace pace_{link_};
  const int64_t number_;
  const std::chrono::milliseconds lease_;
  std::atomic<std::chrono::nanoseconds> until_;
  std::atomic<std::chrono::nanoseconds> end_ = std::chrono::nanoseconds::max();
  std::mutex mutex_;  // guards cause_, and changes of end_
  absl::Status cause_;
  std::jthread renewer_;
};

// For one thread at a time.
class Candidate {
 public:
  Candidate(std::shared_ptr<Link> link, std::chrono::milliseconds lease)
      : link_(std::move(link)), lease_(lease) {}

  // Null while the lead is another's.
  absl::StatusOr<std::shared_ptr<Term>> Try(const std::string& node);

  bool other_is_alive() const { return other_is_alive_; }
  const std::string& leader() const { return leader_; }

 private:
  std::shared_ptr<Link> link_;
  std::chrono::milliseconds lease_;
  std::optional<std::pair<int64_t, int64_t>> seen_;  // a term and its count
  std::chrono::nanoseconds seen_since_{};
  bool other_is_alive_ = false;
  std::string leader_;
};

}  // namespace worldkeep::mongodb
