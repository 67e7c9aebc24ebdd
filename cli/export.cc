#include <fmt/ranges.h>

#include "worldkeep/cli/choose.h"
#include "worldkeep/cli/confirm.h"
#include "worldkeep/cli/progress_bar.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/hytale/export.h"
#include "worldkeep/hytale/patch.h"

namespace worldkeep::cli {
namespace {

Outcome Describe(hytale::PatchReport report, Revision revision, bool dry_run) {
  Rows rows = {{"from", fmt::format("revision {}", revision.number)},
               {"columns written", Grouped(report.columns)},
               {"columns removed", Grouped(report.removed)},
               {"players written", Grouped(report.players)},
               {"the same already", Grouped(report.unchanged)}};
  for (const std::string& file : report.files)
    rows.emplace_back(dry_run ? "would write" : "wrote", file);
  if (!report.kept_in.empty()) rows.emplace_back("old files", report.kept_in);
  return {{{"columns", Count(report.columns)},
           {"removed", Count(report.removed)},
           {"players", Count(report.players)},
           {"unchanged", Count(report.unchanged)},
           {"files", Texts(report.files)},
           {"kept_in", TextOrNull(Printable(report.kept_in))},
           {"revision", Count(revision.number)},
           {"dry_run", dry_run}},
          Table(rows),
          std::move(report.remarks),
          std::move(report.left_out)};
}

absl::StatusOr<Outcome> ExportInto(RemoteStore& store, const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const auto now, PastReader::Open(store, When()));
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(*now, arguments));
  WK_ASSIGN_OR_RETURN(const auto then,
                      PastReader::Open(store, arguments.as_of.value_or(When()), scope));
  then->FollowRenames(*now->Describe());
  WallTime imported;
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, store.ListJobs());
  for (const Job& job : jobs) {
    const bool of_it =
        job.order.kind == JobKind::kImport && std::ranges::count(job.worlds, scope.world) > 0;
    if (of_it && job.state == JobState::kDone) imported = std::max(imported, job.time);
  }
  const auto run = [&](bool dry_run) -> absl::StatusOr<Outcome> {
    WK_ASSIGN_OR_RETURN(hytale::PatchReport report,
                        hytale::Patch(*then, *now, *arguments.into,
                                      {scope, arguments.as, arguments.keep_in, dry_run, imported}));
    if (!report.files.empty())
      report.remarks.emplace_back(
          "items that have been carried elsewhere since may then exist twice");
    return Describe(std::move(report), then->point().revision, dry_run);
  };
  if (arguments.dry_run || !arguments.yes) {
    WK_ASSIGN_OR_RETURN(Outcome preview, run(true));
    if (arguments.dry_run || preview.json.Get<Array>("files")->empty()) return preview;
    Preview(preview);
    WK_RETURN_IF_ERROR(Confirm("replace those files of a server that must be stopped"));
  }
  return run(false);
}

}  // namespace

absl::StatusOr<Outcome> RunExport(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  RemoteStore& store = *session.store();
  if (arguments.into) return ExportInto(store, arguments);
  WK_ASSIGN_OR_RETURN(const UniverseInfo now, store.Describe());
  const WorldInfo* world = arguments.world ? now.FindWorld(*arguments.world) : nullptr;
  const bool live = world != nullptr && world->temporary && !arguments.as_of;
  WK_ASSIGN_OR_RETURN(const auto past, PastReader::Open(store, arguments.as_of.value_or(When()),
                                                        {arguments.world.value_or("")}));
  if (world != nullptr && past->Describe()->FindWorld(world->name) == nullptr)
    past->FollowRenames(now);
  ProgressBar progress("exporting");
  WK_ASSIGN_OR_RETURN(
      hytale::ExportReport report,
      hytale::Export(live ? static_cast<RecordReader&>(store) : *past, arguments.path,
                     {arguments.world, arguments.as, arguments.group, progress.Callback()}));
  std::vector<std::string> remarks = past->remarks();
  if (live)
    remarks = {
        "a temporary world has no history: each column is whole, but they need not be of one "
        "moment"};
  std::ranges::move(report.remarks, std::back_inserter(remarks));
  return Outcome{{{"worlds", Texts(report.worlds)},
                  {"group", report.group},
                  {"columns", Count(report.columns)},
                  {"players", Count(report.players)},
                  {"resources", Count(report.resources)},
                  {"revision", Count(report.revision.number)}},
                 Table({{"worlds", fmt::format("{}", fmt::join(report.worlds, ", "))},
                        {"group", report.group},
                        {"columns", Grouped(report.columns)},
                        {"players", Grouped(report.players)},
                        {"resources", Grouped(report.resources)},
                        {"revision", std::to_string(report.revision.number)}}),
                 std::move(remarks),
                 std::move(report.left_out)};
}

}  // namespace worldkeep::cli
