#include "cli/parser/command_line.h"

#include <CLI/CLI.hpp>

#include <csignal>
#include <filesystem>
#include <iostream>
#include <list>

#include "cli/parser/command.h"
#include "cli/parser/config_file.h"
#include "cli/parser/manual.h"
#include "cli/parser/syntax.h"
#include "util/errors.h"
#include "storage/engines/mongodb_engine.h"

namespace worldkeep::cli {

struct Command::Node {
  Parser& parser;
  CLI::App& app;
  Syntax& syntax;
  Run run = nullptr;
  CLI::Option* last = nullptr;
  std::vector<std::pair<std::function<bool(const Arguments&)>, const char*>> needs{};
  std::function<void()> chosen{};
};

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "worldkeep " WORLDKEEP_VERSION);
    app_.footer("Exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.");
    const Command program = Add(app_, syntax_, nullptr);
    for (const auto declare :
         {DeclareSaveCommands, DeclareReadingCommands, DeclareSearchCommands,
          DeclareEditingCommands, DeclareRepairCommands, DeclareHistoryCommands,
          DeclareBackupCommands, DeclareServiceCommands})
      declare(program);
    program
        .Add("completion", RunCompletion, "Print the completion script for a shell",
             "completion bash > ~/.local/share/bash-completion/completions/worldkeep")
        .Choice("SHELL", {"bash", "zsh", "fish"}, arguments_.shell, "The shell: bash, zsh or fish");
  }

  int Run(int argc, char** argv) {
    const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (RunHidden(words)) return Report(CommandResult(), false);
    absl::Status usage;
    try {
      app_.parse(argc, argv);
      usage = CheckUsage();
    } catch (const CLI::Success& asked_for_help) {
      return app_.exit(asked_for_help);
    } catch (const CLI::ParseError& error) {
      usage = CheckSpelling(syntax_, words);
      usage.Update(Invalid("{}", error.what()));
    }
    if (usage.ok() && chosen_->run != nullptr)
      return Report(chosen_->run(arguments_), arguments_.json);
    if (usage.ok()) {
      const bool outermost = &chosen_->app == &app_;
      std::cerr << chosen_->app.help(outermost ? "" : app_.get_name());
    }
    // The parser may have stopped before it came to the flag.
    const bool json = arguments_.json || std::ranges::count(words, "--json") > 0;
    return ReportWrongUsage(usage.ok() ? "give a command" : WithoutCredentials(MessageOf(usage)),
                            json);
  }

  Command Add(CLI::App& app, Syntax& syntax, Command::Run run) {
    Command::Node& node = nodes_.emplace_back(Command::Node{*this, app, syntax, run});
    app.require_subcommand(0, 1);
    // That of an inner command runs first.
    app.callback([this, &node] { chosen_ = chosen_ != nullptr ? chosen_ : &node; });
    Command command(node);
    AddCommonFlags(command);
    for (const Parameter& flag : syntax.parameters) app.get_option(flag.name)->group(kCommonFlags);
    if (&syntax != &syntax_) syntax.parameters.clear();
    return command;
  }

  Arguments& arguments() { return arguments_; }

 private:
  static constexpr const char* kCommonFlags = "Options of every command";

  // Returns whether the words are one of the commands that only scripts call.
  bool RunHidden(const std::vector<std::string>& words) const {
    if (words == std::vector<std::string>{"__manual"}) {
      std::cout << ManualPage(syntax_, WORLDKEEP_VERSION);
      return true;
    }
    if (words.empty() || words.front() != "__complete") return false;
    for (const std::string& each : Candidates(syntax_, {words.begin() + 1, words.end()}))
      std::cout << each << '\n';
    return true;
  }

  // A flag before a subcommand is parsed as that of the outer command, which does not run.
  absl::Status CheckOuterFlags() const {
    const CLI::App& app = chosen_->app;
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
    if (chosen_->chosen) chosen_->chosen();
    if (const std::optional<std::string> path = arguments_.serve.config) {
      WK_RETURN_IF_ERROR(ReadConfig(*path, [&](const std::string& name, std::string value) {
        return Set(name, std::move(value), std::filesystem::path(*path).parent_path());
      }));
    }
    const Target& target = arguments_.target;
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

  Syntax syntax_{"worldkeep", "Stores voxel worlds and streams them to game servers"};
  CLI::App app_{syntax_.help, syntax_.name};
  Arguments arguments_;
  std::list<Command::Node> nodes_;
  const Command::Node* chosen_ = nullptr;
};

Command Command::Add(const char* name, Run run, const char* help, const char* example) const {
  CLI::App& app = *node_->app.add_subcommand(name, help);
  app.footer(fmt::format("Example: worldkeep {}", example));
  Syntax& syntax = node_->syntax.commands.emplace_back(Syntax{name, help, example, run != nullptr});
  return node_->parser.Add(app, syntax, run);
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
  node_->last = node_->app.add_option_function<std::string>(bare, parse, help)
                    ->type_name(type)
                    ->required(!optional);
  node_->syntax.parameters.push_back({bare, type, help, !optional});
  return *this;
}

Command& Command::Texts(const char* name, const char* type, std::vector<std::string>& values,
                        const char* help) {
  node_->last = node_->app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
  node_->syntax.parameters.push_back({name, type, help});
  return *this;
}

Command& Command::Flag(const char* name, bool& value, const char* help) {
  node_->last = node_->app.add_flag_callback(
      name, [&value] { value = true; }, help);
  node_->syntax.parameters.push_back({name, "", help});
  return *this;
}

Command& Command::Chosen(std::function<void()> note) {
  node_->chosen = std::move(note);
  return *this;
}

Command& Command::Required() {
  node_->last->required();
  node_->syntax.parameters.back().required = true;
  return *this;
}

Command& Command::Needs(std::function<bool(const Arguments&)> holds, const char* message) {
  node_->needs.emplace_back(std::move(holds), message);
  return *this;
}

Arguments& Command::arguments() const { return node_->parser.arguments(); }

int Run(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // so that the data directory is closed all the same
  return Parser().Run(argc, argv);
}

}  // namespace worldkeep::cli
