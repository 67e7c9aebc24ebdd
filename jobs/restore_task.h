// Makes a scope what it is in another state: that of history for a rollback, or of a backup.
#pragma once

#include "jobs/job_run.h"

namespace worldkeep {

// Sets the worlds and groups of `job`, which has its order, and refuses a source that lacks the
// scope. `source_name` is for messages. If the scope is everything, a world that cannot be put back
// is left out, and listed after `left_out`. The store and the source must outlive the task.
absl::StatusOr<JobTask> RestoreTask(RecordStore& store, RecordReader& source,
                                    const std::string& source_name, const RunOptions& options,
                                    Job& job, std::vector<std::string> left_out = {});

}  // namespace worldkeep
