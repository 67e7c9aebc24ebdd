// The claims of a job, under a lease that it opens when it first needs one. For one thread at a
// time.
#pragma once

#include <map>
#include <thread>
#include <vector>

#include "records/record_store.h"

namespace worldkeep {

class JobClaims {
 public:
  // `job` is the caller's, and gets the lease.
  JobClaims(RecordStore& store, Job& job) : store_(store), job_(job) {}

  // Goes on with the lease of an earlier run, if that is still alive.
  absl::Status Resume();
  // Returns the cause for each target that was not granted.
  absl::StatusOr<std::vector<absl::Status>> Claim(const std::vector<Address>& targets,
                                                  ClaimMode mode);
  // Fails if the job has had a lease, and it has ended.
  absl::Status CheckAlive();

  // For a dry run: the claims of all leases.
  absl::Status Survey();
  // What a claim of the target would have got at the time of Survey.
  absl::Status CheckFree(const Address& target) const;
  std::vector<absl::Status> SurveyedIn(const Scope& scope) const;

 private:
  void StartHeartbeat();

  RecordStore& store_;
  Job& job_;
  std::map<Address, std::string> holders_;
  std::jthread heartbeat_;
};

}  // namespace worldkeep
