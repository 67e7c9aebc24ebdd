#include "worldkeep/cli/command_line.h"

#include <charconv>

#include "worldkeep/cli/options.h"

namespace worldkeep::cli {
namespace {

using Command = absl::StatusOr<Outcome> (*)(const Arguments&);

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
    AddSetBlock();
    AddClaims();
    AddToken();
  }

  int Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
      if (config_) ReadConfig(*app_.get_subcommand("serve"), *config_);
      if (command_ == RunClaimsRevoke && !arguments_.world && !arguments_.area &&
          !arguments_.player && !arguments_.lease) {
        throw CLI::ValidationError("say which claims: --world, --area, --player or --lease");
      }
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
  void AddCommonOptions(CLI::App& command) {
    Target& target = arguments_.target;
    AddOptional(command, "--data", "DIR", target.data,
                "The data directory (default ./worldkeep-data)");
    AddOptional(command, "--server", "HOST:PORT", target.server, "Use a running service instead");
    AddOptional(command, "--token-file", "FILE", target.token_file,
                "With --server; default: $WORLDKEEP_TOKEN");
    command.add_flag_callback(
        "--tls", [&target] { target.tls = true; }, "With --server: use TLS");
    AddOptional(command, "--tls-ca", "FILE", target.tls_ca,
                "With --server: use TLS, and trust these certificates");
    const auto take_cache = [&target](size_t mebibytes) { target.cache_bytes = mebibytes << 20; };
    AddNumber(command, "--cache", "MIB", 4, take_cache,
              "Memory for the data directory's cache (default " +
                  std::to_string(target.cache_bytes >> 20) + ")");
    command.add_flag_callback(
        "--json", [this] { arguments_.json = true; }, "Print one JSON document");
  }

  CLI::App& AddCommand(const char* name, Command run, const char* help, const char* example,
                       CLI::App* parent = nullptr) {
    CLI::App& command = *(parent != nullptr ? parent : &app_)->add_subcommand(name, help);
    // That of an inner command runs first.
    command.callback([this, run] { command_ = command_ != nullptr ? command_ : run; });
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
    ServeArguments& serve = arguments_.serve;
    AddOptional(command, "--config", "FILE", config_,
                "Lines of NAME = VALUE for the flags that are not given");
    AddOptional(command, "--listen", "HOST:PORT", serve.server.listen,
                "Default 127.0.0.1:7450; port 0 takes any that is free");
    AddOptional(command, "--tls-cert", "FILE", serve.tls_cert, "The certificate chain, as PEM");
    AddOptional(command, "--tls-key", "FILE", serve.tls_key, "Its private key, as PEM");
    command.add_flag("--insecure", serve.insecure, "Listen beyond loopback without TLS or tokens");
    AddOptional(command, "--metrics", "HOST:PORT", serve.server.metrics,
                "Serve /metrics for Prometheus");
    AddNumber(
        command, "--max-streams", "COUNT", 1,
        [&serve](size_t count) { serve.server.max_streams = count; },
        "Open streams and loads (default 4096)");
    AddNumber(
        command, "--max-memory", "MIB", 1,
        [&serve](size_t size) { serve.server.max_call_bytes = size << 20; },
        "For requests and streams, beside the cache (default 1024)");
    AddNumber(
        command, "--journal-hours", "HOURS", 0,
        [&serve](size_t age) { serve.journal_age.emplace(std::min<size_t>(age, 1'000'000)); },
        "How long commits stay in the journal (default 168)");
    AddNumber(
        command, "--journal-size", "MIB", 0,
        [&serve](size_t size) { serve.journal_bytes = size << 20; },
        "The journal's size (default 256)");
  }

  void AddWorld(CLI::App& command) {
    AddOptional(command, "--world", "NAME", arguments_.world,
                "Default: the only world, else \"default\"");
  }

  void AddSetBlock() {
    CLI::App& command = AddCommand("set-block", RunSetBlock, "Change one cell",
                                   "set-block -1024 116 1025 Rock_Ice --ticking");
    AddPosition(command, arguments_.position);
    command.add_option("NAME", arguments_.name, "The block; air is Empty")->required();
    command.add_flag("--ticking", arguments_.ticking, "Make it tick; without this it does not");
    AddWorld(command);
  }

  void AddClaims() {
    CLI::App& claims = AddCommand("claims", RunClaims, "Show which game server has what",
                                  "claims --area 0,0,99,99");
    CLI::App& list =
        AddCommand("list", RunClaims, "The default", "claims list --world lobby", &claims);
    CLI::App& revoke =
        AddCommand("revoke", RunClaimsRevoke, "Take claims away; what is unsaved is lost",
                   "claims revoke --area 0,0,99,99 --yes", &claims);
    const auto take_player = [this](const std::string& text) {
      const absl::StatusOr<Uuid> uuid = Uuid::Parse(text);
      if (!uuid.ok()) throw CLI::ValidationError("--player", std::string(uuid.status().message()));
      arguments_.player = *uuid;
    };
    const auto take_lease = [this](const std::string& text) {
      uint64_t id = 0;
      const char* end = text.data() + text.size();
      if (text.size() != 16 || std::from_chars(text.data(), end, id, 16).ptr != end) {
        throw CLI::ValidationError("--lease", "expected 16 hexadecimal digits");
      }
      arguments_.lease = LeaseId{id};
    };
    for (CLI::App* command : {&claims, &list, &revoke}) {
      AddOptional(*command, "--world", "NAME", arguments_.world, "Only those in this world");
      AddArea(*command, arguments_.area);
      AddText(*command, "--player", "UUID", take_player, "That of this player");
      AddText(*command, "--lease", "ID", take_lease, "Only those of this lease");
    }
    revoke.add_flag("--dry-run", arguments_.dry_run, "Say which, and change nothing");
    revoke.add_flag("--yes", arguments_.yes, "Do not ask");
  }

  void AddToken() {
    CLI::App& token = AddCommand("token", RunTokenList, "Say who may call the service",
                                 "token create lobby --role write");
    AddCommand("list", RunTokenList, "The default", "token list", &token);
    CLI::App& create = AddCommand("create", RunTokenCreate, "Make a token, and print it",
                                  "token create lobby --role write > lobby.token", &token);
    CLI::App& revoke =
        AddCommand("revoke", RunTokenRevoke, "End a token at once", "token revoke lobby", &token);
    for (CLI::App* command : {&create, &revoke})
      command->add_option("NAME", arguments_.name)->required();
    const auto take_role = [this](const std::string& text) {
      for (const Role role : {Role::kRead, Role::kWrite, Role::kAdmin}) {
        arguments_.role = role;
        if (text == NameOf(role)) return;
      }
      throw CLI::ValidationError("--role", "expected read, write or admin");
    };
    AddText(create, "--role", "ROLE", take_role, "read, write or admin")->required();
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
    AddPosition(block, arguments_.position);
    CLI::App& ticking = AddCommand("ticking", RunTicking, "Show which cells tick",
                                   "ticking --area -256,-256,255,255 --follow");
    ticking.add_flag("--follow", arguments_.follow, "Then print each that starts or stops");
    ticking.add_flag("--blocks", arguments_.blocks, "Count them by block, or by fluid in air");
    ticking.add_flag("--cells", arguments_.cells, "List them all");
    for (CLI::App* command : {&fetch, &stats, &block, &ticking}) AddWorld(*command);
    for (CLI::App* command : {&fetch, &stats, &ticking}) AddArea(*command, arguments_.area);
  }

  CLI::App app_{"Stores voxel worlds and streams them to game servers.", "worldkeep"};
  Arguments arguments_;
  std::optional<std::string> config_;
  Command command_ = nullptr;
};

}  // namespace

int Run(int argc, char** argv) { return Parser().Run(argc, argv); }

}  // namespace worldkeep::cli
