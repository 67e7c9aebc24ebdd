#include <fmt/ranges.h>

#include "cli/commands/commands.h"
#include "cli/commands/saves/write_back.h"
#include "cli/games.h"
#include "cli/output/progress_bar.h"

namespace worldkeep::cli {
namespace {

struct ExportFlags : WriteBackFlags {
  std::string path;
};

absl::StatusOr<CommandResult> RunExport(const ExportFlags& flags, RemoteStore& store) {
  if (flags.into) {
    WriteBack write_back(store, flags);
    WK_RETURN_IF_ERROR(write_back.CatchUp());
    return write_back.Export();
  }
  WK_ASSIGN_OR_RETURN(const UniverseInfo now, store.Describe());
  const WorldInfo* world = flags.world ? now.FindWorld(*flags.world) : nullptr;
  const bool live = world != nullptr && world->temporary && !flags.as_of;
  WK_ASSIGN_OR_RETURN(const auto past, PastReader::Open(store, flags.as_of.value_or(When()),
                                                        {flags.world.value_or("")}));
  if (world != nullptr && past->Describe()->FindWorld(world->name) == nullptr)
    past->FollowRenames(now);
  ProgressBar progress("exporting");
  WK_ASSIGN_OR_RETURN(saves::ExportReport report,
                      ExportSave(live ? static_cast<RecordReader&>(store) : *past, flags.path,
                                 {flags.world, flags.as, flags.group, progress.Callback()}));
  std::vector<std::string> notes = past->notes();
  if (live)
    notes = {
        "a temporary world has no history: each column is whole, but they need not be of one "
        "moment"};
  std::ranges::move(report.notes, std::back_inserter(notes));
  Rows rows = {{"worlds", fmt::format("{}", fmt::join(report.worlds, ", "))},
               {"group", report.group},
               {"columns", Grouped(report.columns)},
               {"players", Grouped(report.players)},
               {"resources", Grouped(report.resources)},
               {"revision", std::to_string(report.revision.number)}};
  std::erase_if(rows, [&](const auto& row) {
    return report.group.empty() && (row.first == "group" || row.first == "players");
  });
  return CommandResult{{{"worlds", Texts(report.worlds)},
                        {"group", report.group},
                        {"columns", Count(report.columns)},
                        {"players", Count(report.players)},
                        {"resources", Count(report.resources)},
                        {"revision", Count(report.revision.number)}},
                       Aligned(rows),
                       std::move(notes),
                       std::move(report.left_out)};
}

}  // namespace

void DeclareExport(const Command& program) {
  auto [command, flags] =
      program.Add("export", RunExport, "Write a save of Hytale or Luanti, or write back into one",
                  "export --into /srv/hytale --area 0,0,99,99 --as-of 2h");
  command
      .Text("[OUT]", flags.path, "A new or empty folder, to become the universe, or Luanti's world")
      .World(flags.world, "Write only this world")
      .Text("--as", "NAME", flags.as, "That world's name in the save")
      .AsOf(flags.as_of)
      .Into(flags, "Write into the save of a stopped server: a scope, or else all that was edited")
      .Area(flags.area)
      .Player(flags)
      .Confirms(flags)
      .Needs([&flags] { return flags.path.empty() == flags.into.has_value(); },
             "give either OUT or --into SAVE")
      .Needs(
          [&flags] {
            return !flags.into || !flags.as_of || flags.world || flags.area || flags.player ||
                   flags.group;
          },
          "--into with --as-of needs --world, --area, --player or --group")
      .Needs([&flags] { return flags.into || (!flags.area && !flags.player && !flags.dry_run); },
             "--area, --player and --dry-run go with --into");
}

}  // namespace worldkeep::cli
