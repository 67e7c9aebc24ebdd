#include "cli/parser/config_file.h"

#include <algorithm>
#include <set>

#include "cli/text_file.h"
#include "util/errors.h"
#include "util/text.h"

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
absl::StatusOr<std::string> ValueOf(const std::string& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    return Trimmed(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  }
  const size_t end = text.find(text[0], 1);
  const std::string rest = end == std::string::npos ? "?" : Trimmed(text.substr(end + 1));
  if (!rest.empty() && !rest.starts_with('#'))
    return Invalid("the quotes are not closed at its end");
  return text.substr(1, end - 1);
}

}  // namespace

// CLI11's own reader of such files gives no line numbers, and takes a bare word for a flag.
absl::Status ReadConfig(
    const std::string& path,
    const std::function<absl::Status(const std::string& name, std::string value)>& take) {
  WK_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  std::set<std::string> seen;
  const auto read = [&](const std::string& line) -> absl::Status {
    if (line.empty() || line.starts_with('#')) return absl::OkStatus();
    const size_t equals = line.find('=');
    if (equals == std::string::npos) return Invalid("expected NAME = VALUE");
    std::string name = Trimmed(line.substr(0, equals));
    std::ranges::replace(name, '_', '-');
    if (!seen.insert(name).second) return Invalid("{} is set twice", name);
    WK_ASSIGN_OR_RETURN(std::string value, ValueOf(Trimmed(line.substr(equals + 1))));
    return value.empty() ? Invalid("{} has no value", name) : take(name, std::move(value));
  };
  int number = 0;
  for (const std::string_view line : Split(text, '\n')) {
    WK_RETURN_IF_ERROR(At(fmt::format("{}, line {}", path, ++number), read(Trimmed(line))));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::cli
