#include "cli/commands/jobs/job_output.h"

#include <algorithm>

#include "cli/output/confirm.h"
#include "cli/output/forms.h"
#include "compare/items.h"
#include "util/errors.h"

namespace worldkeep::cli {

CommandResult DescribeJob(const Job& job, bool dry_run) {
  const JobReport& report = job.step.report;
  const bool undoable = !dry_run && job.touched && !job.order.forget && job.before > 0;

  Rows rows = {{"looked at", Grouped(report.total)},
               {"added", Grouped(report.added)},
               {"changed", Grouped(report.changed)},
               {"removed", Grouped(report.removed)}};
  Counts counts;
  ItemChanges items;
  for (const auto& [what, count] : report.counts) {
    if (const bool back = what.starts_with(kItemsBack); back || what.starts_with(kItemsLost)) {
      items[what.substr((back ? kItemsBack : kItemsLost).size())] +=
          (back ? 1 : -1) * static_cast<int64_t>(count);
      continue;
    }
    counts[what] = count;
    rows.emplace_back("  " + what, what == "bytes" ? ByteSize(count) : Grouped(count));
  }
  CommandResult result{{{"job", dry_run ? Value() : Value(job.short_id())},
                        {"objects", Count(report.total)},
                        {"added", Count(report.added)},
                        {"changed", Count(report.changed)},
                        {"removed", Count(report.removed)},
                        {"counts", JsonOf(counts)},
                        {"items", JsonOf(items)},
                        {"first_changes", Texts(report.samples)},
                        {"snapshot", undoable ? Value(job.SnapshotName()) : Value()},
                        {"revision", Count(dry_run ? job.before : job.after)},
                        {"dry_run", dry_run}},
                       {},
                       report.notes,
                       report.left_out};
  std::ranges::copy(DescribeItemChanges(items), std::back_inserter(result.notes));
  if (dry_run) result.lines = report.samples;
  if (dry_run && report.changes() > report.samples.size())
    result.lines.push_back(
        fmt::format("and {} more", Grouped(report.changes() - report.samples.size())));
  if (!dry_run) rows.emplace_back("revision", std::to_string(job.after));
  if (undoable) rows.emplace_back("to undo it", "roll the same back --to " + job.SnapshotName());
  for (std::string& line : Aligned(rows)) result.lines.push_back(std::move(line));
  if (report.left_out_count > report.left_out.size())
    result.left_out.push_back(
        fmt::format("{} more", Grouped(report.left_out_count - report.left_out.size())));
  if (job.state == JobState::kCancelled)
    result.left_out.emplace_back("the rest: the job was cancelled");
  return result;
}

absl::StatusOr<Job> AskAndRun(const ChangeFlags& flags, const std::string& action,
                              const JobCall& run) {
  if (flags.dry_run || flags.yes) return run(flags.dry_run);
  WK_ASSIGN_OR_RETURN(const Job preview, run(true));
  const JobReport& report = preview.step.report;
  if (report.changed + report.removed > 0 || flags.force ||
      (report.added > 0 && preview.order.kind != JobKind::kRestore)) {
    WK_RETURN_IF_ERROR(Confirm(action, DescribeJob(preview, true)));
  }
  return run(false);
}

RunOptions OptionsWith(ProgressBar& progress, bool dry_run) {
  const auto show = [&progress](const Job& now) {
    progress.Update(now.step.report.seen, now.step.report.total);
  };
  return {dry_run, {}, show};
}

absl::StatusOr<Job> Order(RemoteStore& store, const ChangeFlags& flags, const JobOrder& order,
                          const std::string& action) {
  return AskAndRun(flags, action, [&](bool dry_run) {
    ProgressBar progress(dry_run ? "looking" : NameOf(order.kind));
    return store.RunJob({Uuid::Random(), order, Author(NameOf(order.kind)), dry_run},
                        progress.Callback());
  });
}

}  // namespace worldkeep::cli
