#include "cli/parser/config_file.h"

#include <ini.h>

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

struct ConfigReader {
  const TakeSetting& take;
  std::set<std::string> seen{};
  absl::Status status{};

  absl::Status Add(std::string name, const std::string& text) {
    std::ranges::replace(name, '_', '-');
    if (!seen.insert(name).second) return Invalid("{} is set twice", name);
    WK_ASSIGN_OR_RETURN(std::string value, ValueOf(text));
    return value.empty() ? Invalid("{} has no value", name) : take(name, std::move(value));
  }

  static int Handle(void* user, const char* /*section*/, const char* name, const char* value) {
    auto& reader = *static_cast<ConfigReader*>(user);
    reader.status = reader.Add(Trimmed(name), Trimmed(value));
    return reader.status.ok() ? 1 : 0;
  }
};

}  // namespace

// CLI11's own reader gives no line numbers, cuts at any #, and takes [::]:7450 for a list.
absl::Status ReadConfig(const std::string& path, const TakeSetting& take) {
  WK_ASSIGN_OR_RETURN(const std::string file, ReadTextFile(path));
  std::string text;
  for (const std::string_view line : Split(file, '\n')) text += Trimmed(line) + '\n';
  ini_allow_inline_comments = false;  // it would cut inside quotes too
  ini_stop_on_first_error = true;
  ini_use_stack = false;
  ini_max_line = ini_initial_alloc = static_cast<int>(text.size()) + 3;
  ConfigReader reader{take};
  const int bad_line = ini_parse_string(text.c_str(), ConfigReader::Handle, &reader);
  if (bad_line == 0) return absl::OkStatus();
  reader.status.Update(Invalid("expected NAME = VALUE"));
  return At(fmt::format("{}, line {}", path, bad_line), reader.status);
}

}  // namespace worldkeep::cli
