// Listing, resuming and cancelling jobs.

#include "cli/commands/commands.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/output/progress_bar.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct JobsFlags : CommonFlags {
  std::string id;
};

absl::StatusOr<Job> FindJob(RemoteStore& store, const std::string& id) {
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, store.ListJobs(id));
  const auto found = std::ranges::find_if(
      jobs, [&id](const Job& job) { return job.short_id() == id || job.id().ToString() == id; });
  if (found == jobs.end())
    return FailedPrecondition("there is no job {}; `worldkeep jobs` lists them", id);
  return *found;
}

absl::StatusOr<CommandResult> RunJobList(const JobsFlags&, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, store.ListJobs(""));
  Table table({"job", "kind", "state", "seen", "objects", "change_count", "before_revision", "time",
               "worlds", "author"});
  for (const Job& job : jobs) {
    const JobReport& report = job.step.report;
    const char* state = job.state == JobState::kUnfinished ? "unfinished"
                        : job.state == JobState::kDone     ? "done"
                                                           : "cancelled";
    table.Add({job.short_id(), NameOf(job.order.kind), state, Count(report.seen),
               Count(report.total), Count(report.changes()), Count(job.before),
               FormatTime(job.time), Texts(job.worlds), TextOrNull(job.author)});
  }
  return table.As("jobs");
}

absl::StatusOr<CommandResult> RunJobResume(const JobsFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const Job found, FindJob(store, flags.id));
  ProgressBar progress(NameOf(found.order.kind));
  WK_ASSIGN_OR_RETURN(const Job job, store.RunJob({found.id()}, progress.Callback()));
  return DescribeJob(job, false);
}

absl::StatusOr<CommandResult> RunJobCancel(const JobsFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const Job found, FindJob(store, flags.id));
  WK_ASSIGN_OR_RETURN(const Job job,
                      store.EndJob({.step = {found.id()}, .state = JobState::kCancelled}));
  CommandResult result = DescribeJob(job, false);
  result.left_out.clear();
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  for (const std::string& name : job.worlds) {
    if (const WorldInfo* world = universe.FindWorld(name); world != nullptr && world->incomplete)
      result.notes.push_back(IncompleteNote(name) + ", or delete it; backups leave it out");
  }
  result.lines.insert(result.lines.begin(),
                      fmt::format("cancelled {} job {}; so far it had done this:",
                                  NameOf(job.order.kind), job.short_id()));
  return result;
}

}  // namespace

void DeclareJobs(const Command& program) {
  auto [jobs, flags] = program.Add(
      "jobs", RunJobList, "Show imports, rollbacks, restores, prunes and migrations", "jobs");
  jobs.Add("list", RunJobList, flags, "List the jobs; the default", "jobs list");
  jobs.Add("resume", RunJobResume, flags, "See an unfinished job through", "jobs resume 3fa85f64")
      .Text("JOB", flags.id, "The job's id, as `jobs` shows it");
  jobs.Add("cancel", RunJobCancel, flags, "Give a job up; what it has changed stays changed",
           "jobs cancel 3fa85f64")
      .Text("JOB", flags.id, "The job's id, as `jobs` shows it");
}

}  // namespace worldkeep::cli
