#include "cli/commands/saves/write_back.h"

#include <algorithm>
#include <set>

#include "cli/commands/choose.h"
#include "cli/games.h"
#include "cli/output/confirm.h"
#include "cli/output/forms.h"
#include "cli/output/progress_bar.h"
#include "compare/items.h"
#include "compare/scope_walk.h"
#include "saves/import_plan.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

CommandResult DescribePatch(saves::PatchReport report, Revision revision, bool dry_run) {
  Rows rows = {{"from", fmt::format("revision {}", revision.number)},
               {"columns written", Grouped(report.columns)},
               {"columns removed", Grouped(report.removed)},
               {"players written", Grouped(report.players)},
               {"resources written", Grouped(report.resources)},
               {"the same already", Grouped(report.unchanged)}};
  for (const std::string& file : report.files)
    rows.emplace_back(dry_run ? "would write" : "wrote", file);
  if (!report.kept_in.empty()) rows.emplace_back("old files", report.kept_in);
  std::ranges::copy(DescribeItemChanges(report.items), std::back_inserter(report.notes));
  return {{{"columns", Count(report.columns)},
           {"removed", Count(report.removed)},
           {"players", Count(report.players)},
           {"resources", Count(report.resources)},
           {"items", JsonOf(report.items)},
           {"unchanged", Count(report.unchanged)},
           {"files", Texts(report.files)},
           {"kept_in", TextOrNull(Printable(report.kept_in))},
           {"revision", Count(revision.number)},
           {"dry_run", dry_run}},
          Aligned(rows),
          std::move(report.notes),
          std::move(report.left_out)};
}

}  // namespace

absl::Status WriteBack::Import(std::set<Address> written) {
  WK_ASSIGN_OR_RETURN(const auto save, FindSaveToFill(flags_.into.value_or("")));
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  const WorldInfo* world = nullptr;
  for (size_t i = 0; world == nullptr && i < save->worlds.size(); ++i)
    world = saves::ImportedFrom(save->worlds[i], universe);
  if (world == nullptr) return absl::OkStatus();
  const bool first = written.empty();
  ProgressBar progress("importing");
  absl::StatusOr<saves::ImportReport> report =
      saves::Import(*save, store_,
                    {.known_only = true,
                     .written = std::move(written),
                     .dated = first ? std::nullopt : std::optional(WallNow()),
                     .author = Author("write-back"),
                     .progress = progress.Callback()});
  // What it has not taken in is not written over, so the rest can go on.
  found_.save_is_older = MessageOf(report.status()).starts_with(saves::kOlderSave);
  if (!report.ok())
    notes_.push_back(found_.save_is_older
                         ? std::string(saves::kOlderSave)
                         : "the save was not imported: " + MessageOf(report.status()));
  if (!first || !report.ok()) return absl::OkStatus();
  found_.disbelieved = std::move(report->disbelieved);
  WK_ASSIGN_OR_RETURN(const std::optional<Job> last, store_.LastImport(world->name));
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> snapshots, store_.ListSnapshots());
  // A prune that forgets has taken it with all else.
  found_.has_restore_point =
      last && std::ranges::count(snapshots, last->SnapshotName(), &SnapshotInfo::name) > 0;
  if (last && found_.has_restore_point && found_.disbelieved.empty())
    restore_point_ = last->SnapshotName();
  return absl::OkStatus();
}

absl::Status WriteBack::CatchUp() {
  WK_ASSIGN_OR_RETURN(const auto save, FindSaveToFill(flags_.into.value_or("")));
  // Before a job changes anything.
  for (const saves::SaveWorld& world : save->worlds) {
    if (world.only_files) return world.writable;
  }
  if (flags_.dry_run) {
    notes_.emplace_back("this goes by the last import; the real run imports the save first");
  } else {
    WK_RETURN_IF_ERROR(saves::CheckStopped(*save, flags_.server_stopped));
    WK_RETURN_IF_ERROR(Import({}));
  }
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  const std::vector<const WorldInfo*> worlds = saves::WorldsOfSave(*save, universe);
  if (worlds.empty() || flags_.as) return absl::OkStatus();
  const WorldInfo& main = *worlds.front();
  has_other_saves_ = std::ranges::any_of(universe.worlds, [&](const WorldInfo& world) {
    return world.origin.world != 0 && world.origin.save != main.origin.save;
  });
  main_world_ = main.name;
  if (!flags_.world && (flags_.area || flags_.box)) flags_.world = main.name;
  if (!flags_.group && flags_.player && !main.origin.group.empty())
    flags_.group = main.origin.group;
  return absl::OkStatus();
}

absl::Status WriteBack::CheckBeforeJob(const Scope& scope) {
  if (scope.is_everything() && has_other_saves_)
    return FailedPrecondition(
        "--all would roll back the worlds of other saves too; roll back each --world and the "
        "--group");
  // A save takes whole columns and players.
  const bool in_part = flags_.box || flags_.inventory;
  for (const ScopePart& part :
       in_part ? PartsOf(scope, std::vector<std::string>(scope.area ? 1 : 0, scope.world),
                         std::vector<std::string>(scope.player ? 1 : 0, scope.group))
               : std::vector<ScopePart>()) {
    std::vector<std::string> gaps;
    WK_RETURN_IF_ERROR(ListPairs(nullptr, &store_, part, gaps, [](const ListedPair& pair) {
      if (!pair.now || !pair.now->edited) return absl::OkStatus();
      return FailedPrecondition(
          "{} has an edit that is not in the save, and would go into it too; write that back with "
          "`export --into`, or drop it with `import --overwrite`",
          pair.address.ToString());
    }));
  }
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store_.Describe());
  if (scope.world.empty() || universe.FindWorld(scope.world) == nullptr) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(const auto save, FindSaveToFill(flags_.into.value_or("")));
  const WorldInfo* world = universe.FindWorld(scope.world);
  if (world->origin.world == 0 ||
      std::ranges::count(saves::WorldsOfSave(*save, universe), world) > 0)
    return absl::OkStatus();
  return FailedPrecondition(
      "world \"{}\" was not imported from {}; choose one that was with --world", scope.world,
      flags_.into.value_or(""));
}

absl::StatusOr<CommandResult> WriteBack::Write(const Scope& scope, const When& when,
                                               bool only_edits, bool dry_run) {
  WK_ASSIGN_OR_RETURN(const auto now, PastReader::Open(store_, When()));
  WK_ASSIGN_OR_RETURN(const auto then, PastReader::Open(store_, when, scope));
  then->FollowRenames(*now->Describe());
  saves::PatchOptions options = found_;
  options.scope = scope;
  options.as = flags_.as;
  options.keep_in = flags_.keep_in;
  options.dry_run = dry_run;
  options.only_edits = only_edits;
  options.server_stopped = flags_.server_stopped;
  options.behind = flags_.dry_run;
  options.of_past = when != When();
  WK_ASSIGN_OR_RETURN(const auto save, FindSaveToFill(flags_.into.value_or("")));
  WK_ASSIGN_OR_RETURN(saves::PatchReport report, saves::Patch(*then, *now, *save, options));
  if (!dry_run && !report.written.empty()) WK_RETURN_IF_ERROR(Import(std::move(report.written)));
  const bool undoable = !dry_run && !report.files.empty() && !restore_point_.empty();
  CommandResult result = DescribePatch(std::move(report), then->point().revision, dry_run);
  result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
  result.json.Append("before", undoable ? Value(restore_point_) : Value());
  if (undoable)
    result.lines.push_back(fmt::format("restore point {} has the save as it was", restore_point_));
  return result;
}

absl::StatusOr<CommandResult> WriteBack::Export() {
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(store_, flags_));
  When when = flags_.as_of.value_or(When());
  if (when != When()) {  // once, so that what is written is what was shown
    WK_ASSIGN_OR_RETURN(const Point point, store_.Resolve({when, scope}));
    when = point.revision.number;
  }
  if (flags_.dry_run || !flags_.yes) {
    WK_ASSIGN_OR_RETURN(CommandResult preview, Write(scope, when, scope.is_everything(), true));
    if (flags_.dry_run || preview.json.Get<Array>("files")->empty()) return preview;
    WK_RETURN_IF_ERROR(Confirm("replace those files of a server that must be stopped", preview));
  }
  return Write(scope, when, scope.is_everything(), false);
}

absl::Status WriteBack::AfterJob(const Scope& scope, CommandResult& result) {
  if (flags_.dry_run) {
    result.notes.push_back(notes_.front());
    return absl::OkStatus();
  }
  // A rollback that changes nothing has asked nothing, yet a save that was wiped differs.
  if (!flags_.yes && result.json.Find("snapshot")->is_null()) {
    WK_ASSIGN_OR_RETURN(const CommandResult preview, Write(scope, When(), false, true));
    if (!preview.json.Get<Array>("files")->empty())
      WK_RETURN_IF_ERROR(Confirm("replace those files of a server that must be stopped", preview));
  }
  absl::StatusOr<CommandResult> written = Write(scope, When(), false, false);
  WK_RETURN_IF_ERROR(At("it is rolled back in worldkeep, and `export --into` has yet to write that",
                        written.status()));
  result.json.Append("written", std::move(written->json));
  std::ranges::move(written->lines, std::back_inserter(result.lines));
  std::ranges::move(written->left_out, std::back_inserter(result.left_out));
  std::ranges::copy(notes_, std::back_inserter(result.notes));
  return absl::OkStatus();
}

absl::Status NoteSaveUnchanged(RemoteStore& store, const Job& job, CommandResult& result) {
  if (!job.touched || job.state != JobState::kDone) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, store.Describe());
  const std::set<std::string_view> worlds(job.worlds.begin(), job.worlds.end());
  const std::set<std::string_view> groups(job.groups.begin(), job.groups.end());
  const auto is_concerned = [&](const WorldInfo& world) {
    return world.origin.world != 0 &&
           (worlds.contains(world.name) || groups.contains(world.origin.group));
  };
  if (std::ranges::any_of(universe.worlds, is_concerned))
    result.lines.emplace_back("A stock server gets this with `worldkeep export --into SAVE`.");
  return absl::OkStatus();
}

}  // namespace worldkeep::cli
