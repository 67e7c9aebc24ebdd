#include "records/when.h"
#include "cli/parser/command.h"
#include "util/errors.h"

namespace worldkeep::cli {

void DeclareSaveCommands(const Command& program) {
  Arguments& a = program.arguments();
  program
      .Add("demo", RunDemo, "Make a small world, serve it and play on it; only --data keeps it",
           "demo --data my-demo")
      .Needs([](const Arguments& given) { return !given.target.server && !given.target.engine; },
             "this command runs a service of its own; it takes no --server and no --engine");

  program
      .Add("import", RunImport, "Bring in a Hytale save, or catch up with it",
           "import /srv/lobby --as lobby --group lobby")
      .Text("SAVE", a.path,
            "A server folder, universe, world, template or archive, or a folder of backups")
      .World("Take only this world of the save")
      .Text("--as", "NAME", a.as, "Rename that world, or the save's main one")
      .Text("--group", "NAME", a.group, "The group for its players")
      .Flag("--mirror", a.mirror,
            "Follow the game: delete what is gone, and let its changes replace edits")
      .Flag("--overwrite", a.overwrite,
            "Let the save win over every edit, also if it is older or looks wiped")
      .Parsed(
          "--dated", "TIME",
          [&a](const std::string& text) -> absl::Status {
            WK_ASSIGN_OR_RETURN(const When when, ParseWhen(text));
            if (!std::holds_alternative<WallTime>(when))
              return Invalid("expected a date or a time");
            a.dated = std::get<WallTime>(when);
            return absl::OkStatus();
          },
          "When the save was so (default: the time of its newest file)")
      .Confirms();

  program
      .Add("export", RunExport, "Write a Hytale save, or write back into one",
           "export --into /srv/hytale --area 0,0,99,99 --as-of 2h")
      .Text("[OUT]", a.path, "A new or empty folder, to become the universe")
      .World("Write only this world")
      .Text("--as", "NAME", a.as, "That world's name in the save")
      .AsOf()
      .Into("Write into the save of a stopped server: a scope, or else all that was edited")
      .Area()
      .Player()
      .Confirms()
      .Needs([](const Arguments& given) { return given.path.empty() == given.into.has_value(); },
             "give either OUT or --into SAVE")
      .Needs(
          [](const Arguments& given) {
            return !given.into || !given.as_of || given.world || given.area || given.player ||
                   given.group;
          },
          "--into with --as-of needs --world, --area, --player or --group")
      .Needs(
          [](const Arguments& given) {
            return given.into || (!given.area && !given.player && !given.dry_run);
          },
          "--area, --player and --dry-run go with --into");
}

}  // namespace worldkeep::cli
