#include "luanti/files/settings.h"

#include "util/text.h"

namespace worldkeep::luanti {
namespace {

std::string Trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return std::string(text.substr(0, text.find_last_not_of(kSpace) + 1));
}

// Empty for a line that has none.
std::string KeyOfLine(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const size_t equals = line.find('=');
  return equals == std::string_view::npos ? "" : Trimmed(line.substr(0, equals));
}

}  // namespace

std::map<std::string, std::string> ParseSettings(std::string_view text) {
  std::map<std::string, std::string> settings;
  int depth = 0;
  for (const std::string_view line : Split(text, '\n')) {
    const std::string key = KeyOfLine(line);
    const std::string value = Trimmed(line.substr(line.find('=') + 1));
    if (key.starts_with('#')) continue;
    if (depth == 0 && !key.empty()) settings[key] = value;
    depth += value == "{" ? 1 : value == "}" && depth > 0 ? -1 : 0;
  }
  return settings;
}

std::string WithSqliteMap(std::string_view text) {
  const std::string backend = ParseSettings(text)["backend"];
  if (!text.empty() && (backend.empty() || backend == "sqlite3")) return std::string(text);
  std::string changed;
  for (const std::string_view line : Split(text, '\n')) {
    if (!line.empty() && KeyOfLine(line) != "backend" && KeyOfLine(line) != "pgsql_connection")
      changed.append(line).append("\n");
  }
  return changed + "backend = sqlite3\n";
}

}  // namespace worldkeep::luanti
