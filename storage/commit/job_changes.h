// The transactions that begin, advance and end jobs.
#pragma once

#include "storage/commit/transaction.h"
#include "storage/state/job_table.h"

namespace worldkeep {

// As the calls of RecordStore with these names. The caller ends the lease.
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
