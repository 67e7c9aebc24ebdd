#include "worldkeep/cli/options.h"

#include <filesystem>
#include <set>

#include "absl/strings/numbers.h"
#include "worldkeep/cli/text_file.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep::cli {
namespace {

// Text that was copied from a web page has spaces that do not break.
std::string Trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xc2\xa0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return std::string(text);
}

// What follows the equals sign: bare or in quotes, and then perhaps a comment.
std::string ValueOf(const std::string& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    return Trimmed(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  }
  const size_t end = text.find(text[0], 1);
  const std::string rest = end == std::string::npos ? "?" : Trimmed(text.substr(end + 1));
  if (!rest.empty() && !rest.starts_with('#'))
    throw CLI::ValidationError("the quotes are not closed at its end");
  return text.substr(1, end - 1);
}

void ApplyLine(CLI::App& command, const std::string& line, const std::filesystem::path& folder,
               std::set<std::string>& seen) {
  const size_t equals = line.find('=');
  if (equals == std::string::npos) throw CLI::ValidationError("expected NAME = VALUE");
  std::string key = Trimmed(line.substr(0, equals));
  std::ranges::replace(key, '_', '-');
  CLI::Option* option = key == "config" || key == "help" || key == "server"
                            ? nullptr
                            : command.get_option_no_throw("--" + key);
  if (option == nullptr) throw CLI::ValidationError("there is no setting \"" + key + "\"");
  if (!seen.insert(key).second) throw CLI::ValidationError(key + " is set twice");
  std::string value = ValueOf(Trimmed(line.substr(equals + 1)));
  if (value.empty()) throw CLI::ValidationError(key + " has no value");
  const CLI::Option* outer = command.get_parent()->get_option_no_throw("--" + key);
  if (option->count() > 0 || (outer != nullptr && outer->count() > 0)) return;
  if (option->get_type_name() == "DIR" || option->get_type_name() == "FILE") value = folder / value;
  if (option->get_expected_min() == 0 && value != "true" && value != "false")
    throw CLI::ValidationError(key + " is true or false");
  option->add_result(value);
  option->run_callback();
}

}  // namespace

int32_t ParseNumber(const std::string& what, std::string_view text) {
  int32_t number = 0;
  if (absl::SimpleAtoi(std::string(text), &number)) return number;
  throw CLI::ValidationError(what, "\"" + std::string(text) + "\" is not a 32-bit whole number");
}

CLI::Option* AddText(CLI::App& command, const char* name, const char* type,
                     const std::function<void(const std::string&)>& take, const std::string& help) {
  return command.add_option_function<std::string>(name, take, help)->type_name(type);
}

void AddOptional(CLI::App& command, const char* name, const char* type,
                 std::optional<std::string>& value, const char* help) {
  AddText(
      command, name, type, [&value](const std::string& text) { value = text; }, help);
}

void AddNumber(CLI::App& command, const char* name, const char* type, int32_t least,
               const std::function<void(size_t)>& take, const std::string& help) {
  const auto parse = [=](const std::string& text) {
    const int32_t number = ParseNumber(name, text);
    if (number < least) throw CLI::ValidationError(name, fmt::format("must be at least {}", least));
    take(number);
  };
  AddText(command, name, type, parse, help);
}

void AddArea(CLI::App& command, std::optional<Area>& area) {
  const auto parse = [&area](const std::string& text) {
    const std::vector<std::string_view> parts = Split(text, ',');
    if (parts.size() != 4) throw CLI::ValidationError("--area", "expected X1,Z1,X2,Z2");
    const auto corner = [&](size_t first) {
      return ColumnOf(
          {ParseNumber("--area", parts[first]), 0, ParseNumber("--area", parts[first + 1])});
    };
    area = Area::Between(corner(0), corner(2));
  };
  AddText(command, "--area", "X1,Z1,X2,Z2", parse, "In blocks; widened to whole columns");
}

void AddPosition(CLI::App& command, BlockPos& position) {
  for (const auto& axis :
       {std::pair("X", &position.x), std::pair("Y", &position.y), std::pair("Z", &position.z)}) {
    const auto parse = [axis](const std::string& text) {
      *axis.second = ParseNumber(axis.first, text);
    };
    AddText(command, axis.first, "INT", parse, "")->required();
  }
}

// CLI11's own reader of such files gives no line numbers, and takes a bare word for a flag.
void ReadConfig(CLI::App& command, const std::string& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) throw CLI::ValidationError(MessageOf(text.status()));
  std::set<std::string> seen;
  int number = 0;
  for (const std::string_view each : Split(*text, '\n')) {
    ++number;
    const std::string line = Trimmed(each);
    if (line.empty() || line.starts_with('#')) continue;
    try {
      ApplyLine(command, line, std::filesystem::path(path).parent_path(), seen);
    } catch (const CLI::Error& error) {
      throw CLI::ValidationError(fmt::format("{}, line {}", path, number), error.what());
    }
  }
}

}  // namespace worldkeep::cli
