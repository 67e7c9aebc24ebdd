#include "cli/confirm.h"
#include "cli/inspect/damage.h"
#include "util/errors.h"
#include "storage/data_directory.h"

namespace worldkeep::cli {
namespace {

absl::StatusOr<CommandResult> Salvage(const Target& target, bool dry_run) {
  WK_ASSIGN_OR_RETURN(SalvageReport report, DataDirectory::Salvage(target.directory(), dry_run));
  CommandResult outcome{{{"revision", Count(report.revision)},
                   {"kept_in", dry_run ? Value() : report.kept},
                   {"dry_run", dry_run}},
                  {fmt::format("{} the universe at revision {}", dry_run ? "would save" : "saved",
                               report.revision)},
                  std::move(report.remarks),
                  std::move(report.lost)};
  if (!dry_run)
    outcome.lines.push_back(
        fmt::format("the old files are kept as {} in the data directory", report.kept));
  outcome.remarks.emplace_back("leases end, and game servers must load again what they hold");
  return outcome;
}

}  // namespace

absl::StatusOr<CommandResult> RunSalvage(const Arguments& arguments) {
  if (arguments.dry_run || !arguments.yes) {
    WK_ASSIGN_OR_RETURN(CommandResult preview, Salvage(arguments.target, true));
    if (arguments.dry_run) return preview;
    Preview(preview);
    WK_RETURN_IF_ERROR(Confirm("go on with what can be read, and keep the old files"));
  }
  WK_ASSIGN_OR_RETURN(CommandResult outcome, Salvage(arguments.target, false));

  WK_ASSIGN_OR_RETURN(const Reading reading, Reading::Open(arguments));
  WK_ASSIGN_OR_RETURN(const Damage damage,
                      FindDamage(reading, arguments, [](const Address&, Document&) {}));
  std::ranges::copy(damage.Causes(), std::back_inserter(outcome.left_out));
  if (!damage.damaged.empty())
    outcome.remarks.emplace_back("`worldkeep repair` can bring back what reads as damaged");
  return outcome;
}

}  // namespace worldkeep::cli
