#include "worldkeep/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <list>

#include "worldkeep/cli/command.h"
#include "worldkeep/cli/completion.h"
#include "worldkeep/cli/config_file.h"
#include "worldkeep/cli/suggest.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/storage/engines/mongodb_engine.h"

namespace worldkeep::cli {

struct Command::Node {
  Parser& parser;
  CLI::App& app;
  Run run = nullptr;
  CLI::Option* last = nullptr;
  std::vector<std::pair<std::function<bool(const Arguments&)>, const char*>> needs{};
  std::function<void()> chosen{};
};

namespace {

absl::StatusOr<Outcome> RunCompletion(const Arguments& arguments) {
  const std::optional<std::string> script = CompletionScript(arguments.name);
  if (!script)
    return Invalid("there is completion for bash, zsh and fish, and not for \"{}\"",
                   arguments.name);
  Outcome outcome{{{"script", *script}}};
  for (const std::string_view line : Split(*script, '\n')) outcome.lines.emplace_back(line);
  return outcome;
}

// Those of its commands, or of its flags.
std::vector<std::string> WordsOf(const CLI::App& app, bool flags) {
  std::vector<std::string> words;
  for (const CLI::App* command : app.get_subcommands([flags](const CLI::App*) { return !flags; }))
    words.push_back(command->get_name());
  for (const CLI::Option* option :
       app.get_options([flags](const CLI::Option* each) { return flags && each->nonpositional(); }))
    words.push_back(option->get_name());
  return words;
}

}  // namespace

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "worldkeep " WORLDKEEP_VERSION);
    app_.footer("Exit status: 0 done, 1 failed, 2 wrong usage, 3 done in part.");
    const Command program = Add(app_, nullptr);
    for (const auto declare :
         {DeclareSaveCommands, DeclareReadingCommands, DeclareAdminCommands, DeclareHistoryCommands,
          DeclareBackupCommands, DeclareServiceCommands})
      declare(program);
    program
        .Add("completion", RunCompletion, "Print the completion script for a shell",
             "completion bash > ~/.local/share/bash-completion/completions/worldkeep")
        .Text("SHELL", arguments_.name, "bash, zsh or fish");
  }

  int Run(int argc, char** argv) {
    const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
    if (words.size() > 1 && words.front() == "__complete")
      return Complete({words.begin() + 1, words.end()});
    absl::Status usage;
    try {
      app_.parse(argc, argv);
      usage = CheckUsage();
    } catch (const CLI::Success& asked_for_help) {
      return app_.exit(asked_for_help);
    } catch (const CLI::ParseError& error) {
      usage = Misspelt(words);
      usage.Update(Invalid("{}", error.what()));
    }
    if (!usage.ok()) {
      Say(WithoutCredentials(MessageOf(usage)));
      Say("run with --help for usage");
      return kWrongUsage;
    }
    if (chosen_->run != nullptr) return Report(chosen_->run(arguments_), arguments_.json);
    std::cerr << chosen_->app.help();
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
        .Text("--engine", "URI", target.engine, "Use a database instead: mongodb://...")
        .Text("--server", "HOST:PORT", target.server,
              "Use a running service instead; several nodes have commas between them")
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
  // Follows the words to the command that they name, and gives `stray` each that has no place
  // there.
  const CLI::App& Follow(
      const std::vector<std::string>& words,
      const std::function<void(const CLI::App&, const std::string&)>& stray) const {
    const CLI::App* app = &app_;
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string word =
          words[i].substr(0, words[i].starts_with("--") ? words[i].find('=') : std::string::npos);
      const CLI::Option* option = word.starts_with("--") ? app->get_option_no_throw(word) : nullptr;
      const std::vector<const CLI::App*> named =
          app->get_subcommands([&word](const CLI::App* each) { return each->get_name() == word; });
      if (option != nullptr && option->get_expected_min() > 0 && word == words[i]) ++i;
      if (!named.empty()) app = named.front();
      if (option == nullptr && named.empty()) stray(*app, word);
    }
    return *app;
  }

  absl::Status Misspelt(const std::vector<std::string>& words) const {
    absl::Status status;
    Follow(words, [&status](const CLI::App& app, const std::string& word) {
      const bool flag = word.starts_with("--");
      const std::vector<std::string> known = WordsOf(app, flag);
      if (!known.empty() && word != "--")
        status.Update(Invalid("there is no {} \"{}\"{}", flag ? "flag" : "command", word,
                              DidYouMean(word, known)));
    });
    return status;
  }

  int Complete(std::vector<std::string> words) const {
    const std::string begun = words.back();
    words.pop_back();
    const CLI::App& app = Follow(words, [](const CLI::App&, const std::string&) {});
    const CLI::Option* before = !words.empty() && words.back().starts_with("--")
                                    ? app.get_option_no_throw(words.back())
                                    : nullptr;
    std::vector<std::string> candidates = WordsOf(app, begun.starts_with('-'));
    if (before != nullptr && before->get_expected_min() > 0) {
      const std::string type = before->get_type_name();
      const std::vector<std::string_view> choices = Split(type, '|');
      candidates.assign(choices.begin(), choices.size() > 1 ? choices.end() : choices.begin());
    }
    for (const std::string& each : candidates) {
      if (each.starts_with(begun)) std::cout << each << '\n';
    }
    return 0;
  }

  absl::Status CheckUsage() {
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

Command& Command::Chosen(std::function<void()> note) {
  node_->chosen = std::move(note);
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

int Run(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);  // so that the data directory is closed all the same
  return Parser().Run(argc, argv);
}

}  // namespace worldkeep::cli
