#include "cli/parser/syntax.h"

#include <algorithm>
#include <utility>

#include "cli/suggest.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// Where the words of a command line have led so far.
class Cursor {
 public:
  explicit Cursor(const CommandNode& program) : program_(program), command_(&program) {}

  // Returns whether the word has a place here. Any word will do for a value or an argument.
  bool Take(const std::string& word) {
    if (std::exchange(awaited_, nullptr) != nullptr) return true;
    if (word == "--") {
      flags_ended_ = true;
      return true;
    }
    if (!flags_ended_ && word.starts_with("--")) {
      const std::string name = word.substr(0, word.find('='));
      const CLI::Option* flag = command_->get_option_no_throw(name);
      if (flag != nullptr && !flag->get_type_name().empty() && name == word) awaited_ = flag;
      return flag != nullptr;
    }
    const auto named = std::ranges::find(command_->commands, word, &CLI::App::get_name);
    if (named != command_->commands.end()) {
      command_ = *named;
      return true;
    }
    ++arguments_;
    return command_->commands.empty();
  }

  bool awaits_value() const { return awaited_ != nullptr; }

  std::vector<std::string> Flags() const {
    std::vector<std::string> names = {"--help"};
    if (command_ == &program_) names.emplace_back("--version");
    std::vector<CLI::Option*> all = command_->parameters;
    if (command_ != &program_)
      all.insert(all.end(), program_.parameters.begin(), program_.parameters.end());
    for (const CLI::Option* each : all) {
      if (!each->get_positional()) names.push_back(each->get_name());
    }
    return names;
  }

  // The commands or the choices that may come next.
  std::vector<std::string> Words() const {
    const CLI::Option* next = awaited_ != nullptr ? awaited_ : NextArgument();
    std::vector<std::string> words;
    if (next == nullptr) {
      for (const CommandNode* each : command_->commands) words.push_back(each->get_name());
    } else if (const std::string type = next->get_type_name();
               type.find('|') != std::string::npos) {
      for (const std::string_view choice : Split(type, '|')) words.emplace_back(choice);
    }
    return words;
  }

 private:
  const CLI::Option* NextArgument() const {
    size_t passed = 0;
    for (const CLI::Option* each : command_->parameters) {
      if (each->get_positional() && passed++ == arguments_) return each;
    }
    return nullptr;
  }

  const CommandNode& program_;
  const CommandNode* command_;
  const CLI::Option* awaited_ = nullptr;  // the flag whose value comes next
  size_t arguments_ = 0;
  bool flags_ended_ = false;
};

}  // namespace

absl::Status CheckSpelling(const CommandNode& program, const std::vector<std::string>& words) {
  Cursor cursor(program);
  for (const std::string& word : words) {
    if (cursor.Take(word)) continue;
    if (!word.starts_with("--"))
      return Invalid("there is no command \"{}\"{}", word, DidYouMean(word, cursor.Words()));
    const std::string name = word.substr(0, word.find('='));
    return Invalid("there is no flag \"{}\"{}", name, DidYouMean(name, cursor.Flags()));
  }
  return absl::OkStatus();
}

std::vector<std::string> Candidates(const CommandNode& program, std::vector<std::string> words) {
  std::string begun;
  if (!words.empty()) {
    begun = std::move(words.back());
    words.pop_back();
  }
  Cursor cursor(program);
  for (const std::string& word : words) cursor.Take(word);
  std::string flag;  // of --flag=VALUE
  if (const size_t equals = begun.find('=');
      !cursor.awaits_value() && begun.starts_with("--") && equals != std::string::npos) {
    cursor.Take(begun.substr(0, equals));
    if (!cursor.awaits_value()) return {};
    flag = begun.substr(0, equals + 1);
  }
  std::vector<std::string> candidates =
      begun.starts_with('-') && !cursor.awaits_value() ? cursor.Flags() : cursor.Words();
  for (std::string& each : candidates) each.insert(0, flag);
  std::erase_if(candidates, [&begun](const std::string& each) { return !each.starts_with(begun); });
  return candidates;
}

}  // namespace worldkeep::cli
