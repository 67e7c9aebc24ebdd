// Copies a box from one world into another, or to another place.
#pragma once

#include "jobs/job_run.h"

namespace worldkeep {

// Where the order's box lands.
absl::StatusOr<Area> DestinationOf(const JobOrder& order);

// The order's scope is the world to copy into, and that area. `world` is the one to read in
// `source`, which must outlive the run.
absl::StatusOr<Job> RunCopy(RecordStore& store, RecordReader& source, const std::string& world,
                            Job job, const RunOptions& options);

}  // namespace worldkeep
