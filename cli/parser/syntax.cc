#include "cli/parser/syntax.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "cli/suggest.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::cli {
namespace {

// Where the words of a command line have led so far.
class Cursor {
 public:
  explicit Cursor(const Syntax& program) : program_(program), command_(&program) {}

  // Returns whether the word has a place here. Any word will do for a value or an argument.
  bool Take(const std::string& word) {
    if (std::exchange(awaited_, nullptr) != nullptr) return true;
    if (word == "--") {
      flags_ended_ = true;
      return true;
    }
    if (!flags_ended_ && word.starts_with("--")) {
      const std::string name = word.substr(0, word.find('='));
      const Parameter* flag = FindFlag(name);
      if (flag != nullptr && !flag->type.empty() && name == word) awaited_ = flag;
      return flag != nullptr || std::ranges::count(Flags(), name) > 0;
    }
    const auto named = std::ranges::find(command_->commands, word, &Syntax::name);
    if (named != command_->commands.end()) {
      command_ = &*named;
      return true;
    }
    ++arguments_;
    return command_->commands.empty();
  }

  bool awaits_value() const { return awaited_ != nullptr; }

  std::vector<std::string> Flags() const {
    std::vector<std::string> names = {"--help"};
    if (command_ == &program_) names.emplace_back("--version");
    for (const Parameter& each : Parameters()) {
      if (each.is_flag()) names.push_back(each.name);
    }
    return names;
  }

  // The commands or the choices that may come next.
  std::vector<std::string> Words() const {
    const Parameter* next = awaited_ != nullptr ? awaited_ : NextArgument();
    std::vector<std::string> words;
    if (next == nullptr) {
      for (const Syntax& each : command_->commands) words.push_back(each.name);
    } else if (const auto choices = Split(next->type, '|'); choices.size() > 1) {
      words.assign(choices.begin(), choices.end());
    }
    return words;
  }

 private:
  std::vector<std::reference_wrapper<const Parameter>> Parameters() const {
    std::vector<std::reference_wrapper<const Parameter>> all(command_->parameters.begin(),
                                                             command_->parameters.end());
    if (command_ != &program_)
      all.insert(all.end(), program_.parameters.begin(), program_.parameters.end());
    return all;
  }

  const Parameter* FindFlag(const std::string& name) const {
    for (const Parameter& each : Parameters()) {
      if (each.name == name) return &each;
    }
    return nullptr;
  }

  const Parameter* NextArgument() const {
    size_t passed = 0;
    for (const Parameter& each : command_->parameters) {
      if (!each.is_flag() && passed++ == arguments_) return &each;
    }
    return nullptr;
  }

  const Syntax& program_;
  const Syntax* command_;
  const Parameter* awaited_ = nullptr;  // the flag whose value comes next
  size_t arguments_ = 0;
  bool flags_ended_ = false;
};

}  // namespace

absl::Status CheckSpelling(const Syntax& program, const std::vector<std::string>& words) {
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

std::vector<std::string> Candidates(const Syntax& program, std::vector<std::string> words) {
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
