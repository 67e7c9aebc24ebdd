#include "cli/commands/commands.h"
#include "cli/commands/repair/damage.h"
#include "cli/output/confirm.h"
#include "storage/data_directory.h"

namespace worldkeep::cli {
namespace {

struct SalvageFlags : ReadFlags, ChangeFlags {};

absl::StatusOr<CommandResult> Salvage(const Target& target, bool dry_run) {
  WK_ASSIGN_OR_RETURN(SalvageReport report, DataDirectory::Salvage(target.directory(), dry_run));
  CommandResult result{{{"revision", Count(report.revision)},
                        {"kept_in", dry_run ? Value() : report.kept},
                        {"dry_run", dry_run}},
                       {fmt::format("{} the universe at revision {}",
                                    dry_run ? "would save" : "saved", report.revision)},
                       std::move(report.notes),
                       std::move(report.lost)};
  if (!dry_run)
    result.lines.push_back(
        fmt::format("the old files are kept as {} in the data directory", report.kept));
  result.notes.emplace_back("leases end, and game servers must load again what they hold");
  return result;
}

absl::StatusOr<CommandResult> RunSalvage(const SalvageFlags& flags) {
  if (flags.dry_run || !flags.yes) {
    WK_ASSIGN_OR_RETURN(CommandResult preview, Salvage(flags.target, true));
    if (flags.dry_run) return preview;
    WK_RETURN_IF_ERROR(Confirm("go on with what can be read, and keep the old files", preview));
  }
  WK_ASSIGN_OR_RETURN(CommandResult result, Salvage(flags.target, false));

  WK_ASSIGN_OR_RETURN(const ReadSession session, ReadSession::Open(flags));
  WK_ASSIGN_OR_RETURN(const Damage damage,
                      FindDamage(session, flags, [](const Address&, Document&) {}));
  std::ranges::copy(damage.Causes(), std::back_inserter(result.left_out));
  if (!damage.damaged.empty())
    result.notes.emplace_back("`worldkeep repair` can bring back what reads as damaged");
  return result;
}

}  // namespace

void DeclareSalvage(const Command& program) {
  auto [command, flags] = program.Add(
      "salvage", RunSalvage, "Save what can be read of a data directory that does not open",
      "salvage --data /var/lib/worldkeep --dry-run");
  command.Confirms(flags).Needs([&flags] { return !flags.target.server && !flags.target.engine; },
                                "salvage is for a data directory that does not open; give --data");
}

}  // namespace worldkeep::cli
