#include <ranges>

#include "worldkeep/chunks/internal/history/when.h"
#include "worldkeep/chunks/internal/priority.h"
#include "worldkeep/cli/choose.h"
#include "worldkeep/cli/confirm.h"
#include "worldkeep/cli/job_output.h"
#include "worldkeep/cli/progress_bar.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/backup/backup.h"
#include "worldkeep/storage/backup/backup_reader.h"
#include "worldkeep/storage/backup/repository.h"
#include "worldkeep/storage/jobs/restore_task.h"

namespace worldkeep::cli {
namespace {

using backup::Manifest;

Listed ListOf(const std::vector<Manifest>& backups) {
  Listed listed({"id", "time", "revision", "only_world", "columns", "players", "resources",
                 "added_bytes", "not_backed_up", "behind"});
  for (const Manifest& each : backups) {
    listed.Add({each.id, FormatTime(each.time), Count(each.revision.number),
                TextOrNull(each.only_world), Count(each.columns), Count(each.players),
                Count(each.resources), Count(each.added_bytes), Count(each.left_out),
                Texts(each.notes)});
  }
  return listed;
}

bool IsBy(const Manifest& manifest, const When& when) {
  if (const auto* revision = std::get_if<uint64_t>(&when))
    return manifest.revision.number <= *revision;
  if (const auto* age = std::get_if<std::chrono::microseconds>(&when))
    return manifest.time <= WallNow() - *age;
  return !std::holds_alternative<WallTime>(when) || manifest.time <= std::get<WallTime>(when);
}

absl::StatusOr<Manifest> ChooseBackup(const backup::Repository& repository,
                                      const Arguments& arguments) {
  const std::vector<Manifest>& all = repository.backups();
  const When when = arguments.as_of.value_or(When());
  if (all.empty()) return Refused("{} has no backups", arguments.path);
  const bool needs_all = !arguments.world || arguments.player || arguments.group;
  const Manifest* partial = nullptr;
  for (const Manifest& each : std::views::reverse(all)) {
    if (arguments.backup_id ? each.id != *arguments.backup_id : !IsBy(each, when)) continue;
    if (arguments.backup_id) return each;
    if (arguments.world && each.FindTree(ObjectKind::kColumn, *arguments.world) == nullptr)
      continue;
    if (!needs_all || each.only_world.empty()) return each;
    if (partial == nullptr) partial = &each;
  }
  if (partial != nullptr) return *partial;
  if (arguments.backup_id)
    return Refused("there is no backup {}; `worldkeep backup list` shows those that there are",
                   *arguments.backup_id);
  if (when == When()) return Refused("no backup has a world \"{}\"", arguments.world.value_or(""));
  return Refused("there is no such backup that is as old; the oldest is revision {}, of {}",
                 all.front().revision.number, FormatTime(all.front().time));
}

Outcome DescribePrune(const backup::PruneReport& report, bool dry_run) {
  Outcome outcome{{{"kept_backups", Texts(report.kept)},
                   {"removed_backups", Texts(report.removed)},
                   {"freed_bytes", Count(report.freed_bytes)},
                   {"dry_run", dry_run}},
                  {},
                  report.remarks};
  for (const std::string& id : report.removed)
    outcome.lines.push_back((dry_run ? "would remove " : "removed ") + id);
  outcome.lines.push_back(fmt::format("{} kept, {} {}", Plural(report.kept.size(), "backup"),
                                      ByteSize(report.freed_bytes), dry_run ? "to free" : "freed"));
  return outcome;
}

}  // namespace

absl::StatusOr<Outcome> RunBackupCreate(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  YieldToGames();
  ProgressBar progress("backing up");
  WK_ASSIGN_OR_RETURN(
      backup::CreateReport report,
      backup::Create(*session.store(), arguments.path,
                     {arguments.world.value_or(""), arguments.as_of.value_or(When()),
                      arguments.thorough, arguments.dense, progress.Callback()}));
  Outcome outcome = ListOf({report.manifest}).AsOne();
  outcome.remarks = std::move(report.remarks);
  outcome.left_out = std::move(report.left_out);
  return outcome;
}

absl::StatusOr<Outcome> RunBackupList(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const auto repository,
                      backup::Repository::Open(arguments.path, backup::Repository::Access::kRead));
  Outcome outcome = ListOf(repository->backups()).As("backups");
  outcome.left_out = repository->faults();
  return outcome;
}

absl::StatusOr<Outcome> RunBackupVerify(const Arguments& arguments) {
  ProgressBar progress("verifying");
  WK_ASSIGN_OR_RETURN(const backup::VerifyReport report,
                      backup::Verify(arguments.path, progress.Callback()));
  Outcome outcome{{{"file_count", Count(report.files)}, {"faults", Texts(report.faults)}},
                  report.faults};
  Array backups;
  size_t affected = 0;
  for (const auto& [id, losses, lost] : report.backups) {
    backups.emplace_back(
        Document{{"id", id}, {"lost_count", Count(losses)}, {"lost", Texts(lost)}});
    outcome.lines.push_back(fmt::format("backup {}: {}", id, losses == 0 ? "whole" : "has lost:"));
    for (const std::string& each : lost) outcome.lines.push_back("    " + each);
    if (losses > lost.size())
      outcome.lines.push_back(fmt::format("    and {} more", Grouped(losses - lost.size())));
    affected += losses > 0 ? 1 : 0;
  }
  outcome.json.Append("backups", std::move(backups));
  if (affected > 0 || !report.faults.empty()) {
    outcome.failure =
        Damaged("{}{}; {} of {} that can be listed lost data",
                report.faults.empty() ? "the repository is damaged" : report.faults.front(),
                report.faults.size() > 1
                    ? fmt::format(", and {} more files are at fault", report.faults.size() - 1)
                    : "",
                affected, Plural(report.backups.size(), "backup"));
  }
  return outcome;
}

absl::StatusOr<Outcome> RunBackupPrune(const Arguments& arguments) {
  if (arguments.dry_run || !arguments.yes) {
    WK_ASSIGN_OR_RETURN(const backup::PruneReport plan,
                        backup::Prune(arguments.path, arguments.retention, true));
    if (arguments.dry_run) return DescribePrune(plan, true);
    if (!plan.removed.empty()) {
      Preview(DescribePrune(plan, true));
      WK_RETURN_IF_ERROR(Confirm("remove " + Plural(plan.removed.size(), "backup")));
    }
  }
  WK_ASSIGN_OR_RETURN(const backup::PruneReport report,
                      backup::Prune(arguments.path, arguments.retention, false));
  return DescribePrune(report, false);
}

absl::StatusOr<Outcome> RunBackupRestore(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const auto repository,
                      backup::Repository::Open(arguments.path, backup::Repository::Access::kRead));
  WK_ASSIGN_OR_RETURN(const Manifest manifest, ChooseBackup(*repository, arguments));
  WK_ASSIGN_OR_RETURN(const backup::Packs* packs, repository->OpenPacks());
  backup::BackupReader source(*packs, manifest);
  WK_ASSIGN_OR_RETURN(Scope scope, ChooseScope(source, arguments));
  if (arguments.as) {
    WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(*source.Describe(), arguments.world));
    source.Alias(world.name, scope.world = *arguments.as);
  }

  WK_ASSIGN_OR_RETURN(const Session session,
                      Session::OpenToFill(arguments.target, arguments.dry_run));
  RemoteStore& store = *session.store();
  const JobCall run = [&](bool dry_run) -> absl::StatusOr<Job> {
    ProgressBar progress(dry_run ? "looking" : "restoring");
    const RunOptions options{dry_run, {}, [&progress](const Job& now) {
                               progress.Update(now.step.report.seen, now.step.report.total);
                             }};
    Job job{{Uuid::Random()},
            {JobKind::kRestore,
             scope,
             arguments.force,
             {},
             fmt::format("{} {}", manifest.id, arguments.world.value_or(""))},
            Author("backup restore")};
    WK_ASSIGN_OR_RETURN(const JobTask task,
                        RestoreTask(store, source, "backup " + manifest.id, options, job));
    return RunJob(store, std::move(job), task, options);
  };
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const bool is_empty = universe.worlds.empty() && universe.groups.empty();
  const std::string from =
      fmt::format("backup {}, revision {}", manifest.id, manifest.revision.number);
  WK_ASSIGN_OR_RETURN(
      const Job job,
      is_empty ? run(arguments.dry_run) : AskAndRun(arguments, "overwrite that with " + from, run));
  Outcome outcome = DescribeJob(job, arguments.dry_run);
  outcome.json.Append("backup", manifest.id);
  outcome.lines.insert(outcome.lines.begin(), "from " + from);
  for (const std::string& note : manifest.notes)
    outcome.remarks.push_back("in the backup, " + note);
  // A backup that is lost may have been the one to take.
  for (const std::string& fault : repository->faults()) {
    (fault.starts_with("backups/") && !arguments.backup_id ? outcome.left_out : outcome.remarks)
        .push_back(fault);
  }
  if (manifest.left_out > 0 && scope.is_everything())
    outcome.left_out.push_back(
        fmt::format("the backup was made in part: {} left out of it", Grouped(manifest.left_out)));
  return outcome;
}

}  // namespace worldkeep::cli
