#include <algorithm>
#include <ranges>

#include "backup/backup_reader.h"
#include "backup/replay.h"
#include "backup/repository.h"
#include "cli/commands/commands.h"
#include "cli/commands/jobs/job_output.h"
#include "cli/output/progress_bar.h"
#include "jobs/restore_task.h"
#include "records/when.h"

namespace worldkeep::cli {
namespace {

struct RestoreFlags : ReadFlags, ChangeFlags {
  std::string path;
  std::optional<std::string> backup_id;
  std::optional<std::string> as;
};

using backup::Manifest;

bool IsBy(const Manifest& manifest, const When& when) {
  if (const auto* revision = std::get_if<uint64_t>(&when))
    return manifest.revision.number <= *revision;
  if (const auto* age = std::get_if<std::chrono::microseconds>(&when))
    return manifest.time <= WallNow() - *age;
  return !std::holds_alternative<WallTime>(when) || manifest.time <= std::get<WallTime>(when);
}

// `all` are those of one universe.
absl::StatusOr<Manifest> ChooseBackup(const std::vector<Manifest>& all, const RestoreFlags& flags) {
  const When when = flags.as_of.value_or(When());
  const auto* name = std::get_if<std::string>(&when);
  const bool needs_all = !flags.world || flags.player || flags.group;
  const Manifest* partial = nullptr;
  for (const auto& each : std::views::reverse(all)) {
    if (name != nullptr) {
      for (const Manifest::Point& point : each.points) {
        if (point.snapshot.name == *name) return each.At(point);
      }
      continue;
    }
    if (!IsBy(each, when) ||
        (flags.world && each.FindTree(ObjectKind::kColumn, *flags.world) == nullptr))
      continue;
    if (!needs_all || each.only_world.empty()) return each;
    if (partial == nullptr) partial = &each;
  }
  if (partial != nullptr) return *partial;
  // What is older than every backup may be a restore point in one.
  const bool by_date = when != When() && name == nullptr && !std::holds_alternative<uint64_t>(when);
  for (auto point = all.back().points.rbegin(); by_date && point != all.back().points.rend();
       ++point) {
    if (Manifest state = all.back().At(*point); !point->snapshot.worlds && IsBy(state, when))
      return state;
  }
  if (name != nullptr) return FailedPrecondition("no backup has a snapshot \"{}\"", *name);
  if (when == When())
    return FailedPrecondition("no backup has a world \"{}\"", flags.world.value_or(""));
  return FailedPrecondition(
      "there is no such backup that is as old; the oldest is revision {}, of {}",
      all.front().revision.number, FormatTime(all.front().time));
}

struct Chosen {
  Manifest manifest;
  Manifest
      newest;  // of its universe. Its settings count, so that a token that was revoked stays so.
  bool is_new = false;  // the target has nothing but what this restore has given it
  bool is_own = false;  // it is the backup's universe
};

// It opens the target only to look, so that a restore that is refused makes no data directory.
absl::StatusOr<Chosen> Choose(const backup::Repository& repository, const RestoreFlags& flags) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::OpenToFill(flags.target, true));
  WK_ASSIGN_OR_RETURN(const Settings settings, session.store()->ReadSettings());
  WK_ASSIGN_OR_RETURN(UniverseInfo universe, session.store()->Describe());
  Chosen chosen{{}, {}, settings.restoring || (universe.worlds.empty() && universe.groups.empty())};
  const std::vector<Manifest>& all = repository.backups();
  if (flags.backup_id) {
    const auto found = std::ranges::find(all, *flags.backup_id, &Manifest::id);
    if (found == all.end())
      return FailedPrecondition(
          "there is no backup {}; `worldkeep backup list` shows those that there are",
          *flags.backup_id);
    chosen.manifest = *found;
  } else {
    if (flags.as) universe.worlds.clear();  // it replaces none
    WK_ASSIGN_OR_RETURN(const std::vector<Manifest> own,
                        repository.BackupsFor(settings.universe, universe));
    WK_ASSIGN_OR_RETURN(chosen.manifest, ChooseBackup(own, flags));
  }
  const uint64_t id = std::ranges::find(all, chosen.manifest.id, &Manifest::id)->settings.universe;
  for (const Manifest& each : all) {
    if (each.settings.universe == id) chosen.newest = each;
  }
  chosen.is_own = id == settings.universe;
  return chosen;
}

class Restoration {
 public:
  Restoration(RemoteStore& store, const backup::Packs& packs, const Chosen& chosen,
              const RestoreFlags& flags, bool whole)
      : store_(store), packs_(packs), chosen_(chosen), flags_(flags), whole_(whole) {}

  // Gives a new universe the settings and the earlier points. Returns whether that filled it.
  absl::StatusOr<bool> Begin() {
    if (!chosen_.is_new) return false;
    const bool replays = whole_ && backup::HasEarlierPoints(chosen_.manifest);
    // Tokens would shut out the rest of a restore that comes without one.
    WK_RETURN_IF_ERROR(PutSettings(!flags_.target.server, replays));
    for (const PublishedComponent& each : chosen_.newest.definitions) {
      const absl::Status status = store_.Publish({each});
      if (!absl::IsFailedPrecondition(status) && !absl::IsInvalidArgument(status))
        WK_RETURN_IF_ERROR(status);
      if (!status.ok()) unpublished_.push_back(MessageOf(status));
    }
    if (!replays) return false;
    ProgressBar progress("restoring snapshots");
    WK_RETURN_IF_ERROR(backup::ReplayEarlierPoints(store_, packs_, chosen_.manifest,
                                                   Author("backup restore"), progress.Callback()));
    return true;
  }

  absl::Status End(CommandResult& result) {
    std::ranges::copy(unpublished_, std::back_inserter(result.left_out));
    if (!chosen_.is_new && !chosen_.is_own && whole_) return EndInAnother(result);
    WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> there, store_.ListSnapshots());
    const auto is_point = [](const SnapshotInfo& each) { return !each.imported.empty(); };
    // The second is a first restore that was cut short, and has been run again.
    if (!chosen_.is_new && (!chosen_.is_own || !whole_ || std::ranges::any_of(there, is_point)))
      return absl::OkStatus();
    if (whole_) WK_RETURN_IF_ERROR(backup::MakeLatestPoints(store_, chosen_.manifest));
    if (!chosen_.is_new) return absl::OkStatus();
    if (const size_t tokens = chosen_.newest.settings.tokens.size(); tokens > 0)
      result.notes.push_back(fmt::format("it has the {} of backup {}; `worldkeep token` lists them",
                                         Plural(tokens, "token"), chosen_.newest.id));
    return PutSettings(true, false);
  }

 private:
  // Such as one that a cron job has begun since the disk was lost.
  absl::Status EndInAnother(CommandResult& result) {
    if (!chosen_.manifest.points.empty())
      result.notes.emplace_back(
          "the backup's snapshots and restore points were not restored, since this is another "
          "universe; they come with a restore to an empty data directory");
    WK_ASSIGN_OR_RETURN(Settings settings, store_.ReadSettings());
    if (!settings.tokens.empty() || chosen_.newest.settings.tokens.empty()) return absl::OkStatus();
    settings.tokens = chosen_.newest.settings.tokens;
    result.notes.emplace_back("it had no tokens, and now has those of the backup");
    return store_.RestoreSettings(settings);
  }

  absl::Status PutSettings(bool with_tokens, bool restoring) {
    Settings settings = chosen_.newest.settings;
    if (!with_tokens) settings.tokens.clear();
    settings.repositories.push_back(backup::Repository::PlaceOf(flags_.path));
    settings.restoring = restoring;
    // A part of a universe is another one, whose backups must not pass for the newest of the whole.
    if (!whole_) {
      WK_ASSIGN_OR_RETURN(const Settings own, store_.ReadSettings());
      settings.universe = own.universe;
    }
    return store_.RestoreSettings(settings);
  }

  RemoteStore& store_;
  const backup::Packs& packs_;
  const Chosen& chosen_;
  const RestoreFlags& flags_;
  bool whole_;
  std::vector<std::string> unpublished_;
};

void AddCaveats(const backup::Repository& repository, const Manifest& manifest,
                const RestoreFlags& flags, bool whole, CommandResult& result) {
  for (const std::string& note : manifest.notes) result.notes.push_back("in the backup, " + note);
  // A backup that is lost may have been the one to take.
  for (const std::string& fault : repository.faults())
    (fault.starts_with("backups/") && !flags.backup_id ? result.left_out : result.notes)
        .push_back(fault);
  if (manifest.left_out > 0 && whole)
    result.left_out.push_back(
        fmt::format("the backup was made in part: {} left out of it", Grouped(manifest.left_out)));
}

absl::StatusOr<CommandResult> RunBackupRestore(const RestoreFlags& flags) {
  WK_ASSIGN_OR_RETURN(const auto repository,
                      backup::Repository::Open(flags.path, backup::Repository::Access::kRead));
  WK_ASSIGN_OR_RETURN(const Chosen chosen, Choose(*repository, flags));
  const Manifest& manifest = chosen.manifest;
  WK_ASSIGN_OR_RETURN(const backup::Packs* packs, repository->OpenPacks());
  backup::BackupReader source(*packs, manifest);
  WK_ASSIGN_OR_RETURN(Scope scope, ChooseScope(source, flags));
  if (flags.as) {
    WK_ASSIGN_OR_RETURN(const WorldInfo world, ChooseWorld(*source.Describe(), flags.world));
    source.Alias(world.name, scope.world = *flags.as);
  }

  WK_ASSIGN_OR_RETURN(const Session session, Session::OpenToFill(flags.target, flags.dry_run));
  RemoteStore& store = *session.store();
  const JobCall run = [&](bool dry_run) -> absl::StatusOr<Job> {
    ProgressBar progress(dry_run ? "looking" : "restoring");
    const RunOptions options = OptionsWith(progress, dry_run);
    Job job{{Uuid::Random()},
            {JobKind::kRestore,
             scope,
             flags.force,
             {},
             fmt::format("{} {}", manifest.id, flags.world.value_or(""))},
            Author("backup restore")};
    WK_ASSIGN_OR_RETURN(const JobTask task,
                        RestoreTask(store, source, "backup " + manifest.id, options, job));
    return RunJob(store, std::move(job), task, options);
  };
  Restoration restoration(store, *packs, chosen, flags, scope.is_everything());
  WK_ASSIGN_OR_RETURN(const bool filled, flags.dry_run ? false : restoration.Begin());
  const std::string from =
      fmt::format("backup {}, revision {}", manifest.id, manifest.revision.number);
  WK_ASSIGN_OR_RETURN(Job job, chosen.is_new
                                   ? run(flags.dry_run)
                                   : AskAndRun(flags, "overwrite that with " + from, run));
  if (filled) job.step.report.added = manifest.columns + manifest.players + manifest.resources;
  CommandResult result = DescribeJob(job, flags.dry_run);
  if (!flags.dry_run) WK_RETURN_IF_ERROR(restoration.End(result));
  result.json.Append("backup", manifest.id);
  result.lines.insert(result.lines.begin(), "from " + from);
  AddCaveats(*repository, manifest, flags, scope.is_everything(), result);
  return result;
}

}  // namespace

void DeclareBackupRestore(const Command& backup) {
  auto [command, flags] = backup.Add("restore", RunBackupRestore,
                                     "Restore all of a backup, or a world, an area or a player",
                                     "backup restore /mnt/backups --player Alice --as-of 1d");
  command.Text("REPO", flags.path, "The repository's folder")
      .Text("--id", "ID", flags.backup_id,
            "This backup, as `backup list` shows it (default: the newest)")
      .Point("--as-of", flags.as_of,
             "The newest backup by this time, age or revision; or a snapshot in one")
      .Scope(flags, "Only this world")
      .Text("--as", "NAME", flags.as, "Restore that world under another name")
      .Overwrites(flags)
      .Needs([&flags] { return !flags.backup_id || !flags.as_of; },
             "give --id or --as-of, not both");
}

}  // namespace worldkeep::cli
