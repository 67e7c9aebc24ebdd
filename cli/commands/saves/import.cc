#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "absl/time/time.h"
#include "records/when.h"
#include "cli/commands/commands.h"
#include "cli/output/confirm.h"
#include "cli/output/progress_bar.h"
#include "util/errors.h"
#include "hytale/import.h"

namespace worldkeep::cli {
namespace {

using hytale::Tally;

// Adds one kind of object to the result, and returns its row.
Rows::value_type AddTally(const std::string& noun, const Tally& tally, CommandResult& result) {
  result.json.Append(noun + "s", Document{{"written", Count(tally.written)},
                                           {"unchanged", Count(tally.unchanged)},
                                           {"deleted", Count(tally.deleted)},
                                           {"edits_kept", Count(tally.edits_kept)},
                                           {"not_mirrored", Count(tally.not_mirrored)}});
  if (tally.edits_kept > 0) {
    result.notes.push_back(
        fmt::format("kept {} changed in worldkeep; --overwrite takes the save's",
                    Plural(tally.edits_kept, noun)));
  }
  if (tally.not_mirrored > 0) {
    result.notes.push_back(
        fmt::format("kept {} gone from the save; --mirror deletes what is gone",
                    Plural(tally.not_mirrored, noun)));
  }
  std::string row = Grouped(tally.written) + " written";
  if (tally.unchanged > 0) row += fmt::format(", {} unchanged", Grouped(tally.unchanged));
  if (tally.deleted > 0) row += fmt::format(", {} deleted", Grouped(tally.deleted));
  return {noun + "s", row};
}

CommandResult Describe(hytale::ImportReport report, bool dry_run) {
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

absl::Status CheckOutsideSave(const Target& target, const hytale::Save& save) {
  std::error_code ignored;
  const auto data = std::filesystem::weakly_canonical(
      std::filesystem::absolute(target.directory(), ignored), ignored);
  if (target.server || target.engine ||
      std::ranges::mismatch(save.place, data).in1 != save.place.end()) {
    return absl::OkStatus();
  }
  return FailedPrecondition("the data directory {} lies inside the save; choose another with --data",
                 target.directory());
}

absl::StatusOr<CommandResult> ImportOne(RemoteStore& store, const hytale::Save& save,
                                  const std::filesystem::path& path, const Arguments& arguments) {
  ProgressBar progress("importing");
  WK_ASSIGN_OR_RETURN(hytale::ImportReport report,
                      hytale::Import(save, store,
                                     {.world = arguments.world,
                                      .as = arguments.as,
                                      .group = arguments.group,
                                      .mirror = arguments.mirror,
                                      .overwrite = arguments.overwrite,
                                      .dry_run = arguments.dry_run,
                                      .dated = arguments.dated,
                                      .author = Author("import"),
                                      .progress = progress.Callback()}));
  if (!arguments.dated && !report.restore_point.empty() && path.extension() == ".zip") {
    report.notes.push_back(
        fmt::format("{} is dated {}. Where a ZIP has no times in UTC, its times are taken to be of "
                    "this machine's zone, {}; --dated gives another date",
                    path.filename().string(), FormatTime(save.Modified()),
                    absl::FormatTime("%Z", absl::FromUnixMicros(UnixMicros(save.Modified())),
                                     absl::LocalTimeZone())));
  }
  return Describe(std::move(report), arguments.dry_run);
}

// The result is that of the last, with what all have left out.
absl::StatusOr<CommandResult> ImportArchives(RemoteStore& store,
                                       const std::vector<std::filesystem::path>& archives,
                                       const Arguments& arguments) {
  std::vector<std::string> left_out;
  std::set<std::pair<WallTime, std::filesystem::path>> by_date;
  for (const std::filesystem::path& path : archives) {
    const absl::StatusOr<hytale::Save> save = hytale::Save::Find(path);
    if (save.ok()) by_date.emplace(save->Modified(), path);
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
  CommandResult result{{{"dry_run", arguments.dry_run}}};
  std::vector<std::string> notes;
  Table table({"archive", "time", "snapshot"});
  for (auto each = first; each != by_date.end(); ++each) {
    const auto& [date, path] = *each;
    WK_ASSIGN_OR_RETURN(const hytale::Save save, hytale::Save::Find(path));
    absl::StatusOr<CommandResult> one = ImportOne(store, save, path, arguments);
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

}  // namespace

absl::StatusOr<CommandResult> RunImport(const Arguments& arguments) {
  const absl::StatusOr<hytale::Save> save = hytale::Save::Find(arguments.path);
  const bool none_found = !save.ok() && MessageOf(save.status()).starts_with(hytale::kNoWorldFound);
  const auto archives =
      none_found ? hytale::Save::ArchivesIn(arguments.path) : std::vector<std::filesystem::path>();
  if (archives.empty()) {
    WK_RETURN_IF_ERROR(save.status());
    WK_RETURN_IF_ERROR(CheckOutsideSave(arguments.target, *save));
  } else if (arguments.dated) {
    return Invalid("each archive in {} has its own date; give --dated with one of them",
                   arguments.path);
  }
  if ((arguments.mirror || arguments.overwrite) && !arguments.yes && !arguments.dry_run) {
    WK_RETURN_IF_ERROR(Confirm(arguments.overwrite ? "discard changes that were made in worldkeep"
                                                   : "delete what is gone from the save"));
  }
  WK_ASSIGN_OR_RETURN(const Session session,
                      Session::OpenToFill(arguments.target, arguments.dry_run));
  // A limited token may not ask, and a restore that has not finished has no tokens yet.
  if (const absl::Status whole = CheckNotRestoring(*session.store());
      !absl::IsPermissionDenied(whole))
    WK_RETURN_IF_ERROR(whole);
  return archives.empty() ? ImportOne(*session.store(), *save, arguments.path, arguments)
                          : ImportArchives(*session.store(), archives, arguments);
}

}  // namespace worldkeep::cli
