// The jobs that the service runs, and the list of all.

#include "records/when.h"
#include "cli/commands/choose.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/output/progress_bar.h"
#include "cli/text_file.h"
#include "cli/commands/saves/write_back.h"
#include "util/errors.h"
#include "jobs/plan.h"

namespace worldkeep::cli {
namespace {

absl::StatusOr<Job> FindJob(const Session& session, const std::string& id) {
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, session.store()->ListJobs(id));
  const auto found = std::ranges::find_if(
      jobs, [&id](const Job& job) { return job.short_id() == id || job.id().ToString() == id; });
  if (found == jobs.end()) return FailedPrecondition("there is no job {}; `worldkeep jobs` lists them", id);
  return *found;
}

}  // namespace

absl::StatusOr<CommandResult> RunRollback(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  RemoteStore& store = *session.store();
  std::optional<WriteBack> write_back;
  if (arguments.into) WK_RETURN_IF_ERROR(write_back.emplace(store, arguments).CatchUp());
  const Arguments& asked = write_back ? write_back->arguments() : arguments;
  absl::StatusOr<Scope> scope = ChooseScope(store, asked);
  if (asked.player && !scope.ok()) {  // the player may be gone, or have had that name only then
    WK_ASSIGN_OR_RETURN(const auto then, PastReader::Open(store, *asked.as_of));
    if (auto earlier = ChooseScope(*then, asked); earlier.ok()) scope = *earlier;
  }
  WK_RETURN_IF_ERROR(scope.status());
  if (scope->is_everything() && !asked.all) {
    WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
    WK_ASSIGN_OR_RETURN(
        const WorldInfo world,
        ChooseWorld(universe, write_back ? write_back->main_world() : std::nullopt));
    scope->world = world.name;
  }
  if (asked.box) scope->area = asked.box->columns();
  if (write_back) WK_RETURN_IF_ERROR(write_back->CheckBeforeJob(*scope));
  // Resolved once, so that what is done is what was shown.
  WK_ASSIGN_OR_RETURN(const Point to, store.Resolve({*asked.as_of, *scope}));
  const std::string point = DescribePoint(to);
  WK_ASSIGN_OR_RETURN(const Job job, Order(session, asked,
                                           {.kind = JobKind::kRollback,
                                            .scope = *scope,
                                            .force = asked.force,
                                            .to = to.revision,
                                            .box = asked.box,
                                            .inventory = asked.inventory},
                                           "put that back to " + point));
  CommandResult result = DescribeJob(job, asked.dry_run);
  result.json.Append("to_revision", Count(to.revision.number));
  result.lines.insert(result.lines.begin(), "back to " + point);
  WK_RETURN_IF_ERROR(write_back ? write_back->AfterJob(*scope, result)
                                : NoteSaveUnchanged(store, job, result));
  return result;
}

absl::StatusOr<CommandResult> RunPrune(const Arguments& arguments) {
  if (arguments.map) {
    Arguments drawing = arguments;
    drawing.path = *arguments.map;
    drawing.overlay = "prune";
    WK_RETURN_IF_ERROR(RunMap(drawing).status());
  }
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, session.store()->Describe());
  WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(universe, arguments.world));
  const JobOrder order = PruneOrderOf(arguments, world.name);
  WK_ASSIGN_OR_RETURN(
      const Job job,
      Order(session, arguments, order,
            arguments.forget
                ? "delete those columns for good, and all history and restore points of their world"
                : "delete those columns"));
  CommandResult result = DescribeJob(job, arguments.dry_run);
  const Counts& counts = job.step.report.counts;
  if (!arguments.forget && counts.contains("bytes"))
    result.notes.emplace_back(
        "the space comes back as history and restore points let go of them; --forget frees it at "
        "once");
  WK_RETURN_IF_ERROR(NoteSaveUnchanged(*session.store(), job, result));
  return result;
}

absl::StatusOr<CommandResult> RunMigrate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const std::string plan, ReadTextFile(arguments.path));
  const absl::StatusOr<std::vector<PlanStep>> steps = ParsePlan(plan);
  WK_RETURN_IF_ERROR(At(arguments.path, steps.status()));
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(*session.store(), arguments));
  WK_ASSIGN_OR_RETURN(const Job job,
                      Order(session, arguments,
                            {JobKind::kMigrate, scope, arguments.force, {}, plan}, "change those"));
  CommandResult result = DescribeJob(job, arguments.dry_run);
  const Counts& counts = job.step.report.counts;
  for (const PlanStep& step : *steps) {
    const auto first = counts.lower_bound(step.label);
    const bool is_last_of_its_step = &step == &steps->back() || (&step + 1)->label != step.label;
    if (is_last_of_its_step && !counts.contains("others") &&
        (first == counts.end() || !first->first.starts_with(step.label)))
      result.notes.push_back(step.label + ": changes nothing");
  }
  WK_RETURN_IF_ERROR(NoteSaveUnchanged(*session.store(), job, result));
  return result;
}

absl::StatusOr<CommandResult> RunJobList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, session.store()->ListJobs(""));
  Table table({"job", "kind", "state", "seen", "objects", "change_count", "before_revision",
                 "time", "worlds", "author"});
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

absl::StatusOr<CommandResult> RunJobResume(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const Job found, FindJob(session, arguments.name));
  ProgressBar progress(NameOf(found.order.kind));
  WK_ASSIGN_OR_RETURN(const Job job, session.store()->RunJob({found.id()}, progress.Callback()));
  return DescribeJob(job, false);
}

absl::StatusOr<CommandResult> RunJobCancel(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  WK_ASSIGN_OR_RETURN(const Job found, FindJob(session, arguments.name));
  WK_ASSIGN_OR_RETURN(const Job job, session.store()->EndJob(
                                         {.step = {found.id()}, .state = JobState::kCancelled}));
  CommandResult result = DescribeJob(job, false);
  result.left_out.clear();
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, session.store()->Describe());
  for (const std::string& name : job.worlds) {
    if (const WorldInfo* world = universe.FindWorld(name); world != nullptr && world->incomplete)
      result.notes.push_back(IncompleteNote(name) + ", or delete it; backups leave it out");
  }
  result.lines.insert(result.lines.begin(),
                       fmt::format("cancelled {} job {}; so far it had done this:",
                                   NameOf(job.order.kind), job.short_id()));
  return result;
}

}  // namespace worldkeep::cli
