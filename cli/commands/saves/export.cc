#include <fmt/ranges.h>

#include "cli/commands/choose.h"
#include "cli/output/progress_bar.h"
#include "cli/commands/saves/write_back.h"
#include "util/errors.h"
#include "hytale/export.h"

namespace worldkeep::cli {

absl::StatusOr<CommandResult> RunExport(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  RemoteStore& store = *session.store();
  if (arguments.into) {
    WriteBack write_back(store, arguments);
    WK_RETURN_IF_ERROR(write_back.CatchUp());
    return write_back.Export();
  }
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
  std::vector<std::string> notes = past->notes();
  if (live)
    notes = {
        "a temporary world has no history: each column is whole, but they need not be of one "
        "moment"};
  std::ranges::move(report.notes, std::back_inserter(notes));
  return CommandResult{{{"worlds", Texts(report.worlds)},
                  {"group", report.group},
                  {"columns", Count(report.columns)},
                  {"players", Count(report.players)},
                  {"resources", Count(report.resources)},
                  {"revision", Count(report.revision.number)}},
                 Aligned({{"worlds", fmt::format("{}", fmt::join(report.worlds, ", "))},
                        {"group", report.group},
                        {"columns", Grouped(report.columns)},
                        {"players", Grouped(report.players)},
                        {"resources", Grouped(report.resources)},
                        {"revision", std::to_string(report.revision.number)}}),
                 std::move(notes),
                 std::move(report.left_out)};
}

}  // namespace worldkeep::cli
