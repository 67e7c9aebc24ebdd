// Previewing a job, asking, and reporting on it.
#pragma once

#include <functional>
#include <string>

#include "cli/flags.h"
#include "cli/output/output.h"
#include "cli/output/progress_bar.h"
#include "jobs/job_run.h"

namespace worldkeep::cli {

CommandResult DescribeJob(const Job& job, bool dry_run);

using JobCall = std::function<absl::StatusOr<Job>(bool dry_run)>;

// As --dry-run and --yes say. With neither it shows what would change, and asks if anything would
// be changed or removed. `action` completes "This will ...".
absl::StatusOr<Job> AskAndRun(const ChangeFlags& flags, const std::string& action,
                              const JobCall& run);

// For a job that runs in this process. The bar must outlive them.
RunOptions OptionsWith(ProgressBar& progress, bool dry_run);

// Has the service run it, as AskAndRun.
absl::StatusOr<Job> Order(RemoteStore& store, const ChangeFlags& flags, const JobOrder& order,
                          const std::string& action);

}  // namespace worldkeep::cli
