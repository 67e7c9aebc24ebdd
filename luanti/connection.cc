#include "luanti/connection.h"

#include <fmt/format.h>

#include <map>

namespace worldkeep::luanti {
namespace {

// libpq's form: pairs of `key=value`, where a value may be in single quotes and has backslashes
// for escapes.
std::map<std::string, std::string> ParseConnection(std::string_view text) {
  const auto skip_spaces = [&text] {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  };
  std::map<std::string, std::string> pairs;
  for (skip_spaces(); text.find('=') != std::string_view::npos; skip_spaces()) {
    std::string& value = pairs[std::string(text.substr(0, text.find_first_of(" =")))] = "";
    text.remove_prefix(text.find('=') + 1);
    skip_spaces();
    const char end = text.starts_with('\'') ? '\'' : ' ';
    size_t at = end == ' ' ? 0 : 1;
    for (; at < text.size() && text[at] != end; ++at) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      value += text[at];
    }
    text.remove_prefix(std::min(text.size(), at + 1));
  }
  return pairs;
}

}  // namespace

std::string ConnectionTo(HostPort bridge, std::string_view world) {
  std::erase_if(bridge.host, [](char each) { return each == '[' || each == ']'; });
  std::string name;
  for (const char each : world) {
    if (each == '\'' || each == '\\') name += '\\';
    name += each;
  }
  if (name != world || name.find(' ') != std::string::npos) name = '\'' + name + '\'';
  return fmt::format("host={} port={} user=luanti dbname={} application_name=worldkeep",
                     bridge.host, bridge.port, name);
}

std::optional<std::string> WorldOfConnection(std::string_view connection) {
  std::map<std::string, std::string> pairs = ParseConnection(connection);
  if (pairs["application_name"] != "worldkeep" || pairs["dbname"].empty()) return std::nullopt;
  return pairs["dbname"];
}

}  // namespace worldkeep::luanti
