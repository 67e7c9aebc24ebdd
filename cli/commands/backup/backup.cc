
#include "backup/backup.h"
#include "backup/repository.h"
#include "cli/commands/backup/retention_flags.h"
#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "cli/output/progress_bar.h"
#include "records/when.h"
#include "util/priority.h"

namespace worldkeep::cli {
namespace {

struct BackupFlags : CommonFlags, ChangeFlags {
  std::string path;
  std::optional<std::string> world;
  std::optional<When> as_of;
  bool thorough = false;
  bool dense = false;
  std::string id;
  Retention retention;
};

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
    const BackupFlags& flags,
    const std::function<absl::StatusOr<backup::PruneReport>(bool dry_run)>& remove) {
  if (flags.dry_run || !flags.yes) {
    WK_ASSIGN_OR_RETURN(const backup::PruneReport plan, remove(true));
    if (flags.dry_run) return DescribePrune(plan, true);
    if (!plan.removed.empty())
      WK_RETURN_IF_ERROR(
          Confirm("remove " + Plural(plan.removed.size(), "backup"), DescribePrune(plan, true)));
  }
  WK_ASSIGN_OR_RETURN(const backup::PruneReport report, remove(false));
  return DescribePrune(report, false);
}

absl::StatusOr<CommandResult> RunBackupCreate(const BackupFlags& flags, RemoteStore& store) {
  LowerThreadPriority();
  ProgressBar progress("backing up");
  WK_ASSIGN_OR_RETURN(backup::CreateReport report,
                      backup::Create(store, flags.path,
                                     {flags.world.value_or(""), flags.as_of.value_or(When()),
                                      flags.thorough, flags.dense, progress.Callback()}));
  CommandResult result = ListOf({report.manifest}).AsOne();
  result.notes = std::move(report.notes);
  result.left_out = std::move(report.left_out);
  return result;
}

absl::StatusOr<CommandResult> RunBackupList(const BackupFlags& flags) {
  WK_ASSIGN_OR_RETURN(const auto repository,
                      backup::Repository::Open(flags.path, backup::Repository::Access::kRead));
  CommandResult result = ListOf(repository->backups()).As("backups");
  result.left_out = repository->faults();
  return result;
}

absl::StatusOr<CommandResult> RunBackupVerify(const BackupFlags& flags) {
  ProgressBar progress("verifying");
  WK_ASSIGN_OR_RETURN(const backup::VerifyReport report,
                      backup::Verify(flags.path, progress.Callback()));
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

absl::StatusOr<CommandResult> RunBackupInit(const BackupFlags& flags) {
  WK_ASSIGN_OR_RETURN(const auto repository,
                      backup::Repository::Open(flags.path, backup::Repository::Access::kCreate));
  const size_t count = repository->backups().size();
  return CommandResult{
      {{"backup_count", Count(count)}},
      {fmt::format("{} is a repository, with {}", flags.path, Plural(count, "backup"))}};
}

absl::StatusOr<CommandResult> RunBackupPrune(const BackupFlags& flags) {
  return AskAndRemove(
      flags, [&](bool dry_run) { return backup::Prune(flags.path, flags.retention, dry_run); });
}

absl::StatusOr<CommandResult> RunBackupDelete(const BackupFlags& flags) {
  return AskAndRemove(flags,
                      [&](bool dry_run) { return backup::Delete(flags.path, flags.id, dry_run); });
}

}  // namespace

void DeclareBackup(const Command& program) {
  auto& flags = program.NewFlags<BackupFlags>();
  const Command backup = program.AddFamily("backup", "Make, check, restore and thin backups",
                                           "backup create /mnt/backups");
  const auto add = [&](const char* name, auto* run, const char* help, const char* example) {
    return backup.Add(name, run, flags, help, example)
        .Text("REPO", flags.path, "The repository's folder");
  };
  add("create", RunBackupCreate, "Back up one revision; it costs what has changed",
      "backup create /mnt/backups --server 127.0.0.1:7450")
      .World(flags.world, "Only this world, without players")
      .AsOf(flags.as_of)
      .Flag("--thorough", flags.thorough,
            "Read what it shares with earlier backups, and repair that")
      .Flag("--dense", flags.dense, "Store new records in the dense packing, which takes longer");
  add("init", RunBackupInit, "Start an empty repository, also where one has gone",
      "backup init /mnt/backups");
  add("delete", RunBackupDelete, "Remove one backup",
      "backup delete /mnt/backups 20261225T120000Z-0123456789ab")
      .Text("ID", flags.id, "The backup, as `backup list` shows it")
      .Confirms(flags);
  add("list", RunBackupList, "List the backups", "backup list /mnt/backups");
  add("verify", RunBackupVerify, "Read and check every file and every record",
      "backup verify /mnt/backups");
  DeclareBackupRestore(backup);
  Command prune =
      add("prune", RunBackupPrune, "Keep hourly to monthly backups, and remove the rest",
          "backup prune /mnt/backups --keep-daily 14 --yes");
  AddRetention(prune.Confirms(flags), flags.retention);
}

}  // namespace worldkeep::cli
