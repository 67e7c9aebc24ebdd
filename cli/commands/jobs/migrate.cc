#include "cli/commands/commands.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/commands/saves/write_back.h"
#include "cli/text_file.h"
#include "jobs/plan.h"

namespace worldkeep::cli {
namespace {

struct MigrateFlags : CommonFlags, ScopeFlags, ChangeFlags {
  std::string path;
};

absl::StatusOr<CommandResult> RunMigrate(const MigrateFlags& flags) {
  WK_ASSIGN_OR_RETURN(const std::string plan, ReadTextFile(flags.path));
  const absl::StatusOr<std::vector<PlanStep>> steps = ParsePlan(plan);
  WK_RETURN_IF_ERROR(At(flags.path, steps.status()));
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(flags.target, false));
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(*session.store(), flags));
  WK_ASSIGN_OR_RETURN(const Job job,
                      Order(*session.store(), flags,
                            {JobKind::kMigrate, scope, flags.force, {}, plan}, "change those"));
  CommandResult result = DescribeJob(job, flags.dry_run);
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

}  // namespace

void DeclareMigrate(const Command& program) {
  auto [command, flags] = program.Add(
      "migrate", RunMigrate, "Rename, replace or drop blocks, components, fields and values",
      "migrate plan.json --dry-run");
  command.Text("PLAN", flags.path, "A JSON file of steps")
      .Scope(flags, "Only this world (default: all worlds and players)")
      .Overwrites(flags);
}

}  // namespace worldkeep::cli
