// Deletes the columns that meet all of an order's conditions.
#pragma once

#include "worldkeep/chunks/internal/jobs/job_run.h"

namespace worldkeep {

absl::StatusOr<JobTask> PruneTask(const JobOrder& order);

}  // namespace worldkeep
