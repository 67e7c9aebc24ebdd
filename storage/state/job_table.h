// The jobs that are unfinished, those whose changes are still in history, and restore points.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "storage/commit/transaction.h"

namespace worldkeep {

// Threads may share one that does not change.
struct JobTable {
  static absl::StatusOr<JobTable> Load(const EngineSnapshot& snapshot);

  bool NeedsPin(uint64_t pin) const;

  void Put(const Job& job);
  void Erase(Uuid id);

  // Only those two change these.
  std::map<Uuid, std::shared_ptr<const Job>> jobs;
  std::vector<const Job*> points;  // the finished imports, in order
};

bool Concerns(const Job& job, bool in_world, const std::string& owner);
// Whether the revision has some of its changes and not all.
bool IsAmid(const Job& job, uint64_t revision);
// Null if there is none.
const Job* UnfinishedJobOf(const UniverseState& moment, const std::string& world);
absl::Status InTheWay(const Job& job);

// As RecordStore's. The caller ends the lease.
absl::StatusOr<Job> BeginJob(Transaction& transaction, const Job& job);
absl::StatusOr<Job> EndJob(Transaction& transaction, const Job& job);

// For a job that has just ended. A cancelled import leaves complete the worlds that were so before
// it: each of their objects is whole, as it was or as the save has it.
absl::Status UnmarkWorlds(Transaction& transaction, const Job& ended);

// These two go before and after the writes of a job's commit.
absl::Status BeforeStep(Transaction& transaction, const CommitRequest& request);
absl::Status AfterStep(Transaction& transaction, const JobStep& step);

// `to` is empty for a world that is deleted. Only an unfinished import allows that.
absl::Status RenameInJobs(Transaction& transaction, const std::string& from, const std::string& to);
void DropExpiredJobs(Transaction& transaction);

}  // namespace worldkeep
