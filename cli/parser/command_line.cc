#include "cli/parser/command_line.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <utility>

#include "cli/parser/command_node.h"
#include "cli/parser/config_file.h"
#include "cli/parser/manual.h"
#include "cli/parser/syntax.h"
#include "storage/cluster.h"
#include "util/errors.h"

namespace worldkeep::cli {

namespace {

// Returns the flags that it has added.
std::vector<CLI::Option*> AddCommonFlags(CommandNode& node) {
  node.require_subcommand(0, 1);
  Command(node).Common(node.common);
  for (CLI::Option* flag : node.parameters) flag->group("Options of every command");
  return std::exchange(node.parameters, {});
}

class Parser {
 public:
  explicit Parser(const Declarations& declarations) {
    app_.set_version_flag("--version", "worldkeep " WORLDKEEP_VERSION);
    app_.footer("Exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.");
    app_.parameters = AddCommonFlags(app_);
    for (const auto declare : declarations) declare(Command(app_));
  }

  int Run(int argc, char** argv) {
    const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (RunHidden(words)) return Report(CommandResult(), false);
    absl::Status usage;
    try {
      app_.parse(argc, argv);
      while (!chosen_->get_subcommands().empty())
        chosen_ = static_cast<CommandNode*>(chosen_->get_subcommands().front());
      usage = CheckUsage();
    } catch (const CLI::Success& asked_for_help) {
      return app_.exit(asked_for_help);
    } catch (const CLI::ParseError& error) {
      usage = CheckSpelling(app_, words);
      usage.Update(Invalid("{}", error.what()));
    }
    if (usage.ok() && chosen_->run != nullptr) return Report(chosen_->run(), common_.json);
    if (usage.ok()) {
      const bool outermost = chosen_ == &app_;
      std::cerr << chosen_->help(outermost ? "" : app_.get_name());
    }
    // The parser may have stopped before it came to the flag.
    const bool json = common_.json || std::ranges::count(words, "--json") > 0;
    return ReportWrongUsage(usage.ok() ? "give a command" : WithoutCredentials(MessageOf(usage)),
                            json);
  }

 private:
  // Returns whether the words are one of the commands that only scripts call.
  bool RunHidden(const std::vector<std::string>& words) const {
    if (words == std::vector<std::string>{"__manual"}) {
      std::cout << ManualPage(app_, WORLDKEEP_VERSION);
      return true;
    }
    if (words.empty() || words.front() != "__complete") return false;
    for (const std::string& each : Candidates(app_, {words.begin() + 1, words.end()}))
      std::cout << each << '\n';
    return true;
  }

  // A flag before a subcommand is parsed as that of the outer command, which does not run.
  absl::Status CheckOuterFlags() const {
    const CLI::App& app = *chosen_;
    for (const CLI::App* outer = app.get_parent(); outer != nullptr; outer = outer->get_parent()) {
      for (const CLI::Option* flag : outer->get_options()) {
        if (flag->count() > 0 && app.get_option_no_throw(flag->get_name()) == nullptr)
          return Invalid("`{} {}` takes no {}", outer->get_name(), app.get_name(),
                         flag->get_name());
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckUsage() {
    WK_RETURN_IF_ERROR(CheckOuterFlags());
    if (const std::optional<std::string> path = chosen_->config_file) {
      WK_RETURN_IF_ERROR(ReadConfig(*path, [&](const std::string& name, std::string value) {
        return Set(name, std::move(value), std::filesystem::path(*path).parent_path());
      }));
    }
    const Target& target = common_.target;
    if (target.data && target.server) return Invalid("give --data or --server, not both");
    if (target.engine && (target.data || target.server))
      return Invalid("give --engine without --data or --server");
    if (target.engine && !IsEngineAddress(*target.engine))
      return Invalid("--engine takes an address that starts with mongodb:// or mongodb+srv://");
    if (!target.server && (target.token_file || target.tls || target.tls_ca))
      return Invalid("--token-file, --tls and --tls-ca go with --server");
    // Either would be printed, and the first would become a folder's name.
    for (const std::string& place : {target.directory(), target.server.value_or("")}) {
      if (WithoutCredentials(place) != place || IsEngineAddress(place))
        return Invalid("a database's address goes with --engine");
    }
    if (chosen_->run_flags != nullptr) *chosen_->run_flags = common_;
    for (const auto& [holds, message] : chosen_->rules) {
      if (!holds()) return Invalid("{}", message);
    }
    return absl::OkStatus();
  }

  // Gives a flag that has no value yet that of a file in `folder`.
  absl::Status Set(const std::string& name, std::string value,
                   const std::filesystem::path& folder) {
    CLI::Option* option = name == "config" || name == "help" || name == "server"
                              ? nullptr
                              : chosen_->get_option_no_throw("--" + name);
    if (option == nullptr) return Invalid("there is no setting \"{}\"", name);
    const CLI::Option* outer = app_.get_option_no_throw("--" + name);
    if (option->count() > 0 || (outer != nullptr && outer->count() > 0)) return absl::OkStatus();
    const std::string type = option->get_type_name();
    WK_ASSIGN_OR_RETURN(value, WithHome(type, value));
    if (type == "DIR" || type == "FILE" || type == "REPO") value = folder / value;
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

  CommonFlags common_;
  CommandNode app_{"Stores voxel worlds and streams them to game servers", "worldkeep", common_};
  CommandNode* chosen_ = &app_;
};

}  // namespace

Command Command::AddFamily(const char* name, const char* help, const char* example) const {
  const auto node = std::make_shared<CommandNode>(help, name, *node_);
  node_->add_subcommand(node);
  node_->commands.push_back(node.get());
  node->example = example;
  node->footer(fmt::format("Example: worldkeep {}", example));
  AddCommonFlags(*node);
  return Command(*node);
}

void Command::Keep(std::shared_ptr<void> flags) const {
  node_->owned_flags.push_back(std::move(flags));
}

Command& Command::Runs(std::function<absl::StatusOr<CommandResult>()> run, CommonFlags& flags) {
  node_->run = std::move(run);
  node_->run_flags = &flags;
  return *this;
}

Command& Command::Parsed(const char* name, const char* type, Take take, const std::string& help) {
  std::string bare = name;
  const bool optional =
      std::erase_if(bare, [](char each) { return each == '[' || each == ']'; }) > 0 ||
      bare.starts_with('-');
  const auto parse = [bare, kind = std::string(bare.starts_with('-') ? type : bare),
                      take = std::move(take)](const std::string& text) {
    const absl::StatusOr<std::string> value = WithHome(kind, text);
    if (const absl::Status status = value.ok() ? take(*value) : value.status(); !status.ok())
      throw CLI::ValidationError(bare, MessageOf(status));
  };
  node_->parameters.push_back(node_->add_option_function<std::string>(bare, parse, help)
                                  ->type_name(type)
                                  ->required(!optional));
  return *this;
}

Command& Command::Texts(const char* name, const char* type, std::vector<std::string>& values,
                        const char* help) {
  node_->parameters.push_back(
      node_->add_option(name, values, help)->type_name(type)->allow_extra_args(false));
  return *this;
}

Command& Command::Flag(const char* name, bool& value, const char* help) {
  node_->parameters.push_back(node_->add_flag_callback(
      name, [&value] { value = true; }, help));
  return *this;
}

Command& Command::ConfigFile(const char* help) {
  return Text("--config", "FILE", node_->config_file, help);
}

Command& Command::Required() {
  node_->parameters.back()->required();
  return *this;
}

Command& Command::Needs(std::function<bool()> holds, const char* message) {
  node_->rules.emplace_back(std::move(holds), message);
  return *this;
}

int Run(int argc, char** argv, const Declarations& declarations) {
  std::signal(SIGPIPE, SIG_IGN);  // so that the data directory is closed all the same
  return Parser(declarations).Run(argc, argv);
}

}  // namespace worldkeep::cli
