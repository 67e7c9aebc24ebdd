#include "worldkeep/cli/command_line.h"

#include <CLI/CLI.hpp>

#include "absl/strings/numbers.h"
#include "worldkeep/cli/commands.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep::cli {
namespace {

using Command = absl::StatusOr<Outcome> (*)(const Arguments&);

// Always decimal: CLI11 itself would read 010 as eight.
int32_t ParseNumber(const std::string& what, std::string_view text) {
  int32_t number = 0;
  if (absl::SimpleAtoi(std::string(text), &number)) return number;
  throw CLI::ValidationError(what, "\"" + std::string(text) + "\" is not a 32-bit whole number");
}

Area ParseArea(const std::string& text) {
  const std::vector<std::string_view> parts = Split(text, ',');
  if (parts.size() != 4) throw CLI::ValidationError("--area", "expected X1,Z1,X2,Z2");
  const auto corner = [&](size_t first) {
    return ColumnOf(
        {ParseNumber("--area", parts[first]), 0, ParseNumber("--area", parts[first + 1])});
  };
  return Area::Between(corner(0), corner(2));
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "worldkeep " WORLDKEEP_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.");
    AddCommonOptions(app_);
    AddDemo();
    AddImport();
    AddExport();
    AddServe();
    AddReadingCommands();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      if (arguments_.target.data && arguments_.target.server) {
        throw CLI::ValidationError("give --data or --server, not both");
      }
      if (arguments_.target.server && (command_ == RunServe || command_ == RunDemo)) {
        throw CLI::ValidationError("this command runs a service of its own; it takes no --server");
      }
    } catch (const CLI::Success& asked_for_help) {
      return app_.exit(asked_for_help);
    } catch (const CLI::ParseError& error) {
      Say(error.what());
      Say("run with --help for usage");
      return kWrongUsage;
    }
    if (command_ != nullptr) return Report(command_(arguments_), arguments_.json);
    std::cerr << app_.help();
    return kWrongUsage;
  }

 private:
  using Text = std::function<void(const std::string&)>;

  static CLI::Option* AddText(CLI::App& command, const char* name, const char* type,
                              const Text& take, const std::string& help) {
    return command.add_option_function<std::string>(name, take, help)->type_name(type);
  }

  static void AddOptional(CLI::App& command, const char* name, const char* type,
                          std::optional<std::string>& value, const char* help) {
    AddText(
        command, name, type, [&value](const std::string& text) { value = text; }, help);
  }

  void AddCommonOptions(CLI::App& command) {
    Target& target = arguments_.target;
    AddOptional(command, "--data", "DIR", target.data,
                "The data directory (default ./worldkeep-data)");
    AddOptional(command, "--server", "HOST:PORT", target.server, "Use a running service instead");
    const auto take_cache = [&target](const std::string& text) {
      const int32_t mebibytes = ParseNumber("--cache", text);
      if (mebibytes < 4) throw CLI::ValidationError("--cache", "must be at least 4");
      target.cache_bytes = static_cast<size_t>(mebibytes) << 20;
    };
    AddText(command, "--cache", "MIB", take_cache,
            "Memory for the data directory's cache (default " +
                std::to_string(target.cache_bytes >> 20) + ")");
    command.add_flag_callback(
        "--json", [this] { arguments_.json = true; }, "Print one JSON document");
  }

  CLI::App& AddCommand(const char* name, Command run, const char* help, const char* example) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.callback([this, run] { command_ = run; });
    command.footer(std::string("Example: worldkeep ") + example);
    AddCommonOptions(command);
    return command;
  }

  void AddDemo() {
    AddCommand("demo", RunDemo, "Make a small world, serve it, play on it and show the result",
               "demo --data my-demo   (without --data the world is thrown away)");
  }

  void AddImport() {
    CLI::App& command =
        AddCommand("import", RunImport, "Bring in a Hytale save, or catch up with it",
                   "import /srv/lobby --as lobby --group lobby");
    command
        .add_option("SAVE", arguments_.path, "A server folder, universe, world, template or ZIP")
        ->required();
    AddOptional(command, "--world", "NAME", arguments_.world, "Take only this world of the save");
    AddOptional(command, "--as", "NAME", arguments_.as,
                "Rename that world, or the save's main one");
    AddOptional(command, "--group", "NAME", arguments_.group, "The group for its players");
    command.add_flag("--mirror", arguments_.mirror, "Delete what is gone from the save");
    command.add_flag("--overwrite", arguments_.overwrite,
                     "Let the save win over what was changed in worldkeep since");
    command.add_flag("--dry-run", arguments_.dry_run, "Say what would change, and change nothing");
    command.add_flag("--yes", arguments_.yes, "Do not ask before --mirror or --overwrite");
  }

  void AddExport() {
    CLI::App& command =
        AddCommand("export", RunExport, "Write a Hytale save", "export new/universe");
    command.add_option("OUT", arguments_.path, "A new or empty folder, to become the universe")
        ->required();
    AddOptional(command, "--world", "NAME", arguments_.world, "Write only this world");
    AddOptional(command, "--as", "NAME", arguments_.as, "The name to give it");
    AddOptional(command, "--group", "NAME", arguments_.group, "The group whose players to write");
  }

  void AddServe() {
    CLI::App& command =
        AddCommand("serve", RunServe, "Run the service", "serve --listen 127.0.0.1:7450");
    command.add_option("--listen", arguments_.listen, "Port 0 takes any that is free")
        ->type_name("HOST:PORT")
        ->capture_default_str();
    command.add_flag("--insecure", arguments_.insecure,
                     "Listen beyond loopback, where anyone who connects can read and change all");
  }

  void AddReadingCommands() {
    CLI::App& fetch =
        AddCommand("fetch", RunFetch, "Load columns as a game server does, and count them",
                   "fetch --server 127.0.0.1:7450 --area -256,-256,255,255");
    CLI::App& stats = AddCommand("stats", RunStats, "Show a world's totals, and its bytes by kind",
                                 "stats --blocks");
    stats.add_flag("--blocks", arguments_.blocks, "Count each kind of block");
    CLI::App& block = AddCommand("block", RunBlock, "Show all that is stored about a cell",
                                 "block -1024 116 1025");
    for (const auto& [name, coordinate] :
         {std::pair("X", &BlockPos::x), std::pair("Y", &BlockPos::y),
          std::pair("Z", &BlockPos::z)}) {
      const auto take = [this, axis = name, member = coordinate](const std::string& text) {
        arguments_.position.*member = ParseNumber(axis, text);
      };
      AddText(block, name, "INT", take, "")->required();
    }
    for (CLI::App* command : {&fetch, &stats, &block}) {
      AddOptional(*command, "--world", "NAME", arguments_.world,
                  "Default: the only world, else \"default\"");
    }
    for (CLI::App* command : {&fetch, &stats}) {
      const auto take = [this](const std::string& text) { arguments_.area = ParseArea(text); };
      AddText(*command, "--area", "X1,Z1,X2,Z2", take, "In blocks; widened to whole columns");
    }
  }

  CLI::App app_{"Stores voxel worlds and streams them to game servers.", "worldkeep"};
  Arguments arguments_;
  Command command_ = nullptr;
};

}  // namespace

int Run(int argc, char** argv) { return Parser().Run(argc, argv); }

}  // namespace worldkeep::cli
