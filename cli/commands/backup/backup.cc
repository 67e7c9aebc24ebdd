
#include "backup/backup.h"
#include "records/when.h"
#include "util/priority.h"
#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "cli/output/progress_bar.h"
#include "util/errors.h"
#include "backup/repository.h"

namespace worldkeep::cli {
namespace {

using backup::Manifest;

Table ListOf(const std::vector<Manifest>& backups) {
  Table table({"id", "time", "revision", "only_world", "columns", "players", "resources",
                 "added_bytes", "not_backed_up", "behind", "universe", "scheduled",
                 "snapshot_count"});
  for (const Manifest& each : backups) {
    table.Add({each.id, FormatTime(each.time), Count(each.revision.number),
                TextOrNull(each.only_world), Count(each.columns), Count(each.players),
                Count(each.resources), Count(each.added_bytes), Count(each.left_out),
                Texts(each.notes), fmt::format("{:016x}", each.settings.universe).substr(0, 8),
                each.scheduled, Count(each.points.size())});
  }
  return table;
}

CommandResult DescribePrune(const backup::PruneReport& report, bool dry_run) {
  CommandResult result{{{"kept_backups", Texts(report.kept)},
                   {"removed_backups", Texts(report.removed)},
                   {"freed_bytes", Count(report.freed_bytes)},
                   {"dry_run", dry_run}},
                  {},
                  report.notes};
  for (const std::string& id : report.removed)
    result.lines.push_back((dry_run ? "would remove " : "removed ") + id);
  result.lines.push_back(fmt::format("{} kept, {} {}", Plural(report.kept.size(), "backup"),
                                      ByteSize(report.freed_bytes), dry_run ? "to free" : "freed"));
  return result;
}

absl::StatusOr<CommandResult> AskAndRemove(
    const Arguments& arguments,
    const std::function<absl::StatusOr<backup::PruneReport>(bool dry_run)>& remove) {
  if (arguments.dry_run || !arguments.yes) {
    WK_ASSIGN_OR_RETURN(const backup::PruneReport plan, remove(true));
    if (arguments.dry_run) return DescribePrune(plan, true);
    if (!plan.removed.empty()) {
      Preview(DescribePrune(plan, true));
      WK_RETURN_IF_ERROR(Confirm("remove " + Plural(plan.removed.size(), "backup")));
    }
  }
  WK_ASSIGN_OR_RETURN(const backup::PruneReport report, remove(false));
  return DescribePrune(report, false);
}

}  // namespace

absl::StatusOr<CommandResult> RunBackupCreate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  LowerThreadPriority();
  ProgressBar progress("backing up");
  WK_ASSIGN_OR_RETURN(
      backup::CreateReport report,
      backup::Create(*session.store(), arguments.path,
                     {arguments.world.value_or(""), arguments.as_of.value_or(When()),
                      arguments.thorough, arguments.dense, progress.Callback()}));
  CommandResult result = ListOf({report.manifest}).AsOne();
  result.notes = std::move(report.notes);
  result.left_out = std::move(report.left_out);
  return result;
}

absl::StatusOr<CommandResult> RunBackupList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const auto repository,
                      backup::Repository::Open(arguments.path, backup::Repository::Access::kRead));
  CommandResult result = ListOf(repository->backups()).As("backups");
  result.left_out = repository->faults();
  return result;
}

absl::StatusOr<CommandResult> RunBackupVerify(const Arguments& arguments) {
  ProgressBar progress("verifying");
  WK_ASSIGN_OR_RETURN(const backup::VerifyReport report,
                      backup::Verify(arguments.path, progress.Callback()));
  CommandResult result{{{"file_count", Count(report.files)}, {"faults", Texts(report.faults)}},
                  report.faults};
  Array backups;
  size_t affected = 0;
  for (const auto& [id, losses, lost] : report.backups) {
    backups.emplace_back(
        Document{{"id", id}, {"lost_count", Count(losses)}, {"lost", Texts(lost)}});
    result.lines.push_back(fmt::format("backup {}: {}", id, losses == 0 ? "whole" : "has lost:"));
    for (const std::string& each : lost) result.lines.push_back("    " + each);
    if (losses > lost.size())
      result.lines.push_back(fmt::format("    and {} more", Grouped(losses - lost.size())));
    affected += losses > 0 ? 1 : 0;
  }
  result.json.Append("backups", std::move(backups));
  if (affected > 0 || !report.faults.empty()) {
    result.failure =
        DataLoss("{}{}; {} of {} that can be listed lost data",
                report.faults.empty() ? "the repository is damaged" : report.faults.front(),
                report.faults.size() > 1
                    ? fmt::format(", and {} more files are at fault", report.faults.size() - 1)
                    : "",
                affected, Plural(report.backups.size(), "backup"));
  }
  return result;
}

absl::StatusOr<CommandResult> RunBackupInit(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(
      const auto repository,
      backup::Repository::Open(arguments.path, backup::Repository::Access::kCreate));
  const size_t count = repository->backups().size();
  return CommandResult{
      {{"backup_count", Count(count)}},
      {fmt::format("{} is a repository, with {}", arguments.path, Plural(count, "backup"))}};
}

absl::StatusOr<CommandResult> RunBackupPrune(const Arguments& arguments) {
  return AskAndRemove(arguments, [&](bool dry_run) {
    return backup::Prune(arguments.path, arguments.retention, dry_run);
  });
}

absl::StatusOr<CommandResult> RunBackupDelete(const Arguments& arguments) {
  return AskAndRemove(arguments, [&](bool dry_run) {
    return backup::Delete(arguments.path, arguments.name, dry_run);
  });
}

}  // namespace worldkeep::cli
