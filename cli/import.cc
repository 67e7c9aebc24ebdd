#include <fmt/format.h>
#include <fmt/ranges.h>

#include "worldkeep/cli/commands.h"
#include "worldkeep/cli/confirm.h"
#include "worldkeep/cli/progress_bar.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/hytale/import.h"

namespace worldkeep::cli {
namespace {

using hytale::Tally;

// Adds one kind of object to the outcome, and returns its row.
Rows::value_type AddTally(const std::string& noun, const Tally& tally, Outcome& outcome) {
  outcome.json.Append(noun + "s", Document{{"written", Count(tally.written)},
                                           {"unchanged", Count(tally.unchanged)},
                                           {"deleted", Count(tally.deleted)},
                                           {"edits_kept", Count(tally.edits_kept)},
                                           {"not_mirrored", Count(tally.not_mirrored)}});
  if (tally.edits_kept > 0) {
    outcome.remarks.push_back(
        fmt::format("kept {} changed in worldkeep; --overwrite takes the save's",
                    Plural(tally.edits_kept, noun)));
  }
  if (tally.not_mirrored > 0) {
    outcome.remarks.push_back(
        fmt::format("kept {} gone from the save; --mirror deletes what is gone",
                    Plural(tally.not_mirrored, noun)));
  }
  std::string row = Grouped(tally.written) + " written";
  if (tally.unchanged > 0) row += fmt::format(", {} unchanged", Grouped(tally.unchanged));
  if (tally.deleted > 0) row += fmt::format(", {} deleted", Grouped(tally.deleted));
  return {noun + "s", row};
}

Outcome Describe(hytale::ImportReport report, bool dry_run) {
  Outcome outcome{{{"worlds", Texts(report.worlds)}, {"group", report.group}},
                  {},
                  std::move(report.remarks),
                  std::move(report.left_out)};
  Rows rows = {
      {"worlds", fmt::format("{}", fmt::join(report.worlds, ", "))},
      {"group", report.group},
      AddTally("column", report.columns, outcome),
      AddTally("player", report.players, outcome),
      AddTally("resource", report.resources, outcome),
      {"payloads", Grouped(report.kept_payloads) + " not understood, and kept as they came"},
      {"revision", std::to_string(report.revision.number)}};
  if (!report.restore_point.empty()) rows.emplace_back("restore point", report.restore_point);
  outcome.json.Append("snapshot", TextOrNull(report.restore_point));
  for (const std::string& world : report.deleted_worlds) rows.emplace_back("deleted world", world);
  outcome.lines = Table(rows);
  if (dry_run) outcome.lines.emplace_back("This was a dry run: nothing was changed.");
  outcome.json.Append("deleted_worlds", Texts(report.deleted_worlds));
  outcome.json.Append("kept_payloads", Count(report.kept_payloads));
  outcome.json.Append("revision", Count(report.revision.number));
  outcome.json.Append("dry_run", dry_run);
  return outcome;
}

absl::Status CheckOutsideSave(const Target& target, const hytale::Save& save) {
  std::error_code ignored;
  const auto data = std::filesystem::weakly_canonical(
      std::filesystem::absolute(target.directory(), ignored), ignored);
  if (target.server || target.engine ||
      std::ranges::mismatch(save.place, data).in1 != save.place.end()) {
    return absl::OkStatus();
  }
  return Refused("the data directory {} lies inside the save; choose another with --data",
                 target.directory());
}

}  // namespace

absl::StatusOr<Outcome> RunImport(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const hytale::Save save, hytale::Save::Find(arguments.path));
  WK_RETURN_IF_ERROR(CheckOutsideSave(arguments.target, save));
  if ((arguments.mirror || arguments.overwrite) && !arguments.yes && !arguments.dry_run) {
    WK_RETURN_IF_ERROR(Confirm(arguments.overwrite ? "discard changes that were made in worldkeep"
                                                   : "delete what is gone from the save"));
  }
  WK_ASSIGN_OR_RETURN(const Session session,
                      Session::OpenToFill(arguments.target, arguments.dry_run));

  ProgressBar progress("importing");
  WK_ASSIGN_OR_RETURN(hytale::ImportReport report,
                      hytale::Import(save, *session.store(),
                                     {.world = arguments.world,
                                      .as = arguments.as,
                                      .group = arguments.group,
                                      .mirror = arguments.mirror,
                                      .overwrite = arguments.overwrite,
                                      .dry_run = arguments.dry_run,
                                      .dated = arguments.dated,
                                      .author = Author("import"),
                                      .progress = progress.Callback()}));
  return Describe(std::move(report), arguments.dry_run);
}

}  // namespace worldkeep::cli
