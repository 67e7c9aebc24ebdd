#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "absl/time/time.h"
#include "cli/commands/commands.h"
#include "cli/games.h"
#include "cli/output/confirm.h"
#include "cli/output/progress_bar.h"
#include "records/when.h"
#include "saves/import.h"

namespace worldkeep::cli {
namespace {

struct ImportFlags : CommonFlags, ChangeFlags {
  std::string path;
  std::optional<std::string> world;
  std::optional<std::string> as;
  std::optional<std::string> group;
  bool mirror = false;
  bool overwrite = false;
  std::optional<WallTime> dated;
};

using saves::Tally;

// Adds one kind of object to the result, and returns its row.
Rows::value_type AddTally(const std::string& noun, const Tally& tally, CommandResult& result) {
  result.json.Append(noun + "s", Document{{"written", Count(tally.written)},
                                          {"unchanged", Count(tally.unchanged)},
                                          {"deleted", Count(tally.deleted)},
                                          {"edits_kept", Count(tally.edits_kept)},
                                          {"not_mirrored", Count(tally.not_mirrored)}});
  if (tally.edits_kept > 0) {
    result.notes.push_back(fmt::format("kept {} changed in worldkeep; --overwrite takes the save's",
                                       Plural(tally.edits_kept, noun)));
  }
  if (tally.not_mirrored > 0) {
    result.notes.push_back(fmt::format("kept {} gone from the save; --mirror deletes what is gone",
                                       Plural(tally.not_mirrored, noun)));
  }
  std::string row = Grouped(tally.written) + " written";
  if (tally.unchanged > 0) row += fmt::format(", {} unchanged", Grouped(tally.unchanged));
  if (tally.deleted > 0) row += fmt::format(", {} deleted", Grouped(tally.deleted));
  return {noun + "s", row};
}

CommandResult Describe(saves::ImportReport report, bool dry_run) {
  CommandResult result{{{"worlds", Texts(report.worlds)}, {"group", report.group}},
                       {},
                       std::move(report.notes),
                       std::move(report.left_out)};
  Rows rows = {
      {"worlds", fmt::format("{}", fmt::join(report.worlds, ", "))},
      {"group", report.group},
      AddTally("column", report.columns, result),
      AddTally("player", report.players, result),
      AddTally("resource", report.resources, result),
      {"payloads", Grouped(report.kept_payloads) + " not understood, and kept as they came"},
      {"revision", std::to_string(report.revision.number)}};
  if (!report.restore_point.empty()) rows.emplace_back("restore point", report.restore_point);
  result.json.Append("snapshot", TextOrNull(report.restore_point));
  for (const std::string& world : report.deleted_worlds) rows.emplace_back("deleted world", world);
  result.lines = Aligned(rows);
  if (dry_run) result.lines.emplace_back("This was a dry run: nothing was changed.");
  result.json.Append("deleted_worlds", Texts(report.deleted_worlds));
  result.json.Append("kept_payloads", Count(report.kept_payloads));
  result.json.Append("revision", Count(report.revision.number));
  result.json.Append("dry_run", dry_run);
  return result;
}

absl::Status CheckOutsideSave(const Target& target, const saves::Save& save) {
  std::error_code ignored;
  const auto data = std::filesystem::weakly_canonical(
      std::filesystem::absolute(target.directory(), ignored), ignored);
  if (target.server || target.engine ||
      std::ranges::mismatch(save.place, data).in1 != save.place.end()) {
    return absl::OkStatus();
  }
  return FailedPrecondition(
      "the data directory {} lies inside the save; choose another with --data", target.directory());
}

absl::StatusOr<CommandResult> ImportOne(RemoteStore& store, const saves::Save& save,
                                        const std::filesystem::path& path,
                                        const ImportFlags& flags) {
  ProgressBar progress("importing");
  WK_ASSIGN_OR_RETURN(saves::ImportReport report, saves::Import(save, store,
                                                                {.world = flags.world,
                                                                 .as = flags.as,
                                                                 .group = flags.group,
                                                                 .mirror = flags.mirror,
                                                                 .overwrite = flags.overwrite,
                                                                 .dry_run = flags.dry_run,
                                                                 .dated = flags.dated,
                                                                 .author = Author("import"),
                                                                 .progress = progress.Callback()}));
  if (!flags.dated && !report.restore_point.empty() && path.extension() == ".zip") {
    report.notes.push_back(
        fmt::format("{} is dated {}. Where a ZIP has no times in UTC, its times are taken to be of "
                    "this machine's zone, {}; --dated gives another date",
                    path.filename().string(), FormatTime(save.Modified()),
                    absl::FormatTime("%Z", absl::FromUnixMicros(UnixMicros(save.Modified())),
                                     absl::LocalTimeZone())));
  }
  return Describe(std::move(report), flags.dry_run);
}

// The result is that of the last, with what all have left out.
absl::StatusOr<CommandResult> ImportArchives(RemoteStore& store,
                                             const std::vector<std::filesystem::path>& archives,
                                             const ImportFlags& flags) {
  std::vector<std::string> left_out;
  std::set<std::pair<WallTime, std::filesystem::path>> by_date;
  for (const std::filesystem::path& path : archives) {
    const auto save = FindSave(path);
    if (save.ok()) by_date.emplace((*save)->Modified(), path);
    if (!save.ok()) left_out.push_back(MessageOf(save.status()));
  }
  if (by_date.empty()) return FailedPrecondition("{}", left_out.front());
  // An earlier run has taken all up to the latest that has a restore point of its date.
  WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> points, store.ListSnapshots());
  auto first = by_date.begin();
  for (auto each = by_date.begin(); each != by_date.end(); ++each) {
    if (std::ranges::count(points, each->first, &SnapshotInfo::time) > 0) first = each;
  }
  if (std::ranges::count(points, first->first, &SnapshotInfo::time) > 0) ++first;
  CommandResult result{{{"dry_run", flags.dry_run}}};
  std::vector<std::string> notes;
  Table table({"archive", "time", "snapshot"});
  for (auto each = first; each != by_date.end(); ++each) {
    const auto& [date, path] = *each;
    WK_ASSIGN_OR_RETURN(const auto save, FindSave(path));
    absl::StatusOr<CommandResult> one = ImportOne(store, *save, path, flags);
    if (!one.ok() && !absl::IsFailedPrecondition(one.status()) &&
        !absl::IsAlreadyExists(one.status()))
      return At(path.string(), one.status());
    for (const std::string& item : one.ok() ? one->left_out : std::vector{MessageOf(one.status())})
      left_out.push_back(fmt::format("{}: {}", path.string(), item));
    if (!one.ok()) continue;
    table.Add({path.string(), FormatTime(date), *one->json.Find("snapshot")});
    notes = std::move(one->notes);
    result.json = std::move(one->json);
  }
  if (table.size() > 0) table.AddTo(result);
  if (table.size() == 0) result.lines.emplace_back("no archive was imported");
  result.json.Append("archives", table.Json());
  result.notes = std::move(notes);
  result.left_out = std::move(left_out);
  return result;
}

// For the console's page of health. It is no part of the import, so its failure is none of that.
void NoteImport(RemoteStore& store, const ImportFlags& flags,
                const absl::StatusOr<CommandResult>& result) {
  if (flags.dry_run) return;
  store
      .NoteOutcome(Outcome::Of(Outcome::Task::kImport, flags.path, result.status(),
                               result.ok() ? result->left_out : std::vector<std::string>()))
      .IgnoreError();
}

absl::StatusOr<CommandResult> RunImport(const ImportFlags& flags) {
  const auto save = FindSave(flags.path);
  const auto archives = IsNoSave(save.status()) ? saves::ArchivesIn(flags.path)
                                                : std::vector<std::filesystem::path>();
  if (archives.empty()) {
    // Nobody watches a mirror, whose save may be on a disk that has gone.
    if (!save.ok() && flags.mirror && flags.yes && !flags.dry_run) {
      if (const auto session = Session::Open(flags.target, false); session.ok())
        NoteImport(*session->store(), flags, save.status());
    }
    WK_RETURN_IF_ERROR(save.status());
    WK_RETURN_IF_ERROR(CheckOutsideSave(flags.target, **save));
  } else if (flags.dated) {
    return Invalid("each archive in {} has its own date; give --dated with one of them",
                   flags.path);
  }
  if ((flags.mirror || flags.overwrite) && !flags.yes && !flags.dry_run) {
    WK_RETURN_IF_ERROR(Confirm(flags.overwrite ? "discard changes that were made in worldkeep"
                                               : "delete what is gone from the save"));
  }
  WK_ASSIGN_OR_RETURN(const Session session, Session::OpenToFill(flags.target, flags.dry_run));
  // A limited token may not ask, and a restore that has not finished has no tokens yet.
  if (const absl::Status whole = CheckNotRestoring(*session.store());
      !absl::IsPermissionDenied(whole))
    WK_RETURN_IF_ERROR(whole);
  absl::StatusOr<CommandResult> result =
      archives.empty() ? ImportOne(*session.store(), **save, flags.path, flags)
                       : ImportArchives(*session.store(), archives, flags);
  NoteImport(*session.store(), flags, result);
  return result;
}

}  // namespace

void DeclareImport(const Command& program) {
  auto [command, flags] =
      program.Add("import", RunImport, "Bring in a save of Hytale or Luanti, or catch up with it",
                  "import /srv/lobby --as lobby --group lobby");
  command
      .Text("SAVE", flags.path,
            "A server folder, universe, world, template or archive, or a folder of backups")
      .World(flags.world, "Take only this world of the save")
      .Text("--as", "NAME", flags.as, "Rename that world, or the save's main one")
      .Text("--group", "NAME", flags.group, "The group for its players")
      .Flag("--mirror", flags.mirror,
            "Follow the game: delete what is gone, and let its changes replace edits")
      .Flag("--overwrite", flags.overwrite,
            "Let the save win over every edit, also if it is older or looks wiped")
      .Parsed(
          "--dated", "TIME",
          [&flags](const std::string& text) -> absl::Status {
            WK_ASSIGN_OR_RETURN(const When when, ParseWhen(text));
            if (!std::holds_alternative<WallTime>(when))
              return Invalid("expected a date or a time");
            flags.dated = std::get<WallTime>(when);
            return absl::OkStatus();
          },
          "When the save was so (default: the time of its newest file)")
      .Confirms(flags);
}

}  // namespace worldkeep::cli
