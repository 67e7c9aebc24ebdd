#include "worldkeep/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <list>

#include "worldkeep/cli/command.h"
#include "worldkeep/cli/config_file.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {

struct Command::Node {
  Parser& parser;
  CLI::App& app;
  Run run = nullptr;
  CLI::Option* last = nullptr;
  std::vector<std::pair<std::function<bool(const Arguments&)>, const char*>> needs{};
};

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "worldkeep " WORLDKEEP_VERSION);
    app_.footer("Exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.");
    const Command program = Add(app_, nullptr);
    for (const auto declare : {DeclareSaveCommands, DeclareReadingCommands, DeclareHistoryCommands,
                               DeclareBackupCommands, DeclareServiceCommands})
      declare(program);
  }

  int Run(int argc, char** argv) {
    absl::Status usage;
    try {
      app_.parse(argc, argv);
      usage = CheckUsage();
    } catch (const CLI::Success& asked_for_help) {
      return app_.exit(asked_for_help);
    } catch (const CLI::ParseError& error) {
      usage = Invalid("{}", error.what());
    }
    if (!usage.ok()) {
      Say(MessageOf(usage));
      Say("run with --help for usage");
      return kWrongUsage;
    }
    if (chosen_->run != nullptr) return Report(chosen_->run(arguments_), arguments_.json);
    std::cerr << app_.help();
    return kWrongUsage;
  }

  Command Add(CLI::App& app, Command::Run run) {
    Command::Node& node = nodes_.emplace_back(Command::Node{*this, app, run});
    app.require_subcommand(0, 1);
    // That of an inner command runs first.
    app.callback([this, &node] { chosen_ = chosen_ != nullptr ? chosen_ : &node; });
    Target& target = arguments_.target;
    return Command(node)
        .Text("--data", "DIR", target.data, "The data directory (default ./worldkeep-data)")
        .Text("--server", "HOST:PORT", target.server, "Use a running service instead")
        .Text("--token-file", "FILE", target.token_file, "With --server; default: $WORLDKEEP_TOKEN")
        .Flag("--tls", target.tls, "With --server: use TLS")
        .Text("--tls-ca", "FILE", target.tls_ca,
              "With --server: use TLS, and trust these certificates")
        .Number(
            "--cache", "MIB", 4,
            [&target](size_t mebibytes) { target.cache_bytes = mebibytes << 20; },
            fmt::format("Memory for the data directory's cache (default {})",
                        target.cache_bytes >> 20))
        .Flag("--json", arguments_.json, "Print one JSON document");
  }

  Arguments& arguments() { return arguments_; }

 private:
  absl::Status CheckUsage() {
    if (const std::optional<std::string> path = arguments_.serve.config) {
      WK_RETURN_IF_ERROR(ReadConfig(*path, [&](const std::string& name, std::string value) {
        return Set(name, std::move(value), std::filesystem::path(*path).parent_path());
      }));
    }
    if (arguments_.target.data && arguments_.target.server)
      return Invalid("give --data or --server, not both");
    for (const auto& [holds, message] : chosen_->needs) {
      if (!holds(arguments_)) return Invalid("{}", message);
    }
    return absl::OkStatus();
  }

  // Gives a flag that has no value yet that of a file in `folder`.
  absl::Status Set(const std::string& name, std::string value,
                   const std::filesystem::path& folder) {
    CLI::Option* option = name == "config" || name == "help" || name == "server"
                              ? nullptr
                              : chosen_->app.get_option_no_throw("--" + name);
    if (option == nullptr) return Invalid("there is no setting \"{}\"", name);
    const CLI::Option* outer = app_.get_option_no_throw("--" + name);
    if (option->count() > 0 || (outer != nullptr && outer->count() > 0)) return absl::OkStatus();
    if (option->get_type_name() == "DIR" || option->get_type_name() == "FILE")
      value = folder / value;
    if (option->get_expected_min() == 0 && value != "true" && value != "false")
      return Invalid("{} is true or false", name);
    try {
      option->add_result(value);
      option->run_callback();
    } catch (const CLI::Error& error) {
      return Invalid("{}", error.what());
    }
    return absl::OkStatus();
  }

  CLI::App app_{"Stores voxel worlds and streams them to game servers.", "worldkeep"};
  Arguments arguments_;
  std::list<Command::Node> nodes_;
  const Command::Node* chosen_ = nullptr;
};

Command Command::Add(const char* name, Run run, const char* help, const char* example) const {
  CLI::App& app = *node_->app.add_subcommand(name, help);
  app.footer(fmt::format("Example: worldkeep {}", example));
  return node_->parser.Add(app, run);
}

Command& Command::Parsed(const char* name, const char* type, Take take, const std::string& help) {
  std::string bare = name;
  const bool optional =
      std::erase_if(bare, [](char each) { return each == '[' || each == ']'; }) > 0 ||
      bare.starts_with('-');
  const auto parse = [bare, take = std::move(take)](const std::string& text) {
    if (const absl::Status status = take(text); !status.ok())
      throw CLI::ValidationError(bare, MessageOf(status));
  };
  node_->last = node_->app.add_option_function<std::string>(bare, parse, help)
                    ->type_name(type)
                    ->required(!optional);
  return *this;
}

Command& Command::Flag(const char* name, bool& value, const char* help) {
  node_->last = node_->app.add_flag_callback(
      name, [&value] { value = true; }, help);
  return *this;
}

Command& Command::Required() {
  node_->last->required();
  return *this;
}

Command& Command::Needs(std::function<bool(const Arguments&)> holds, const char* message) {
  node_->needs.emplace_back(std::move(holds), message);
  return *this;
}

Arguments& Command::arguments() const { return node_->parser.arguments(); }

int Run(int argc, char** argv) { return Parser().Run(argc, argv); }

}  // namespace worldkeep::cli
