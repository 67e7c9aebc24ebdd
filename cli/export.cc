#include "worldkeep/hytale/export.h"

#include <fmt/format.h>

#include "worldkeep/cli/commands.h"
#include "worldkeep/cli/progress_bar.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep::cli {

absl::StatusOr<Outcome> RunExport(const Arguments& arguments) {
  WK_ASSIGN_OR_RETURN(const Session session, Session::Open(arguments.target, false));
  ProgressBar progress("exporting");
  WK_ASSIGN_OR_RETURN(
      hytale::ExportReport report,
      hytale::Export(*session.store(), arguments.path,
                     {arguments.world, arguments.as, arguments.group, progress.Callback()}));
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
                 std::move(report.remarks),
                 std::move(report.left_out)};
}

}  // namespace worldkeep::cli
