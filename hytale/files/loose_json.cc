#include "hytale/files/loose_json.h"

#include "absl/strings/ascii.h"

namespace worldkeep::hytale {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

char NextAfterSpace(std::string_view text) {
  const size_t at = text.find_first_not_of(kSpace);
  return at == std::string_view::npos ? '\0' : text[at];
}

// Takes a string in either kind of quotes from the front. Returns whether it ends.
bool TakeQuoted(std::string_view& text, std::string& out) {
  out += '"';
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text.front()) {
      text.remove_prefix(i + 1);
      out += '"';
      return true;
    }
    const bool escaped = text[i] == '\\' && i + 1 < text.size();
    if (escaped) ++i;
    if (text[i] == '"' || (escaped && text[i] != '\'')) out += '\\';
    out += text[i];
  }
  return false;
}

void TakeWord(std::string_view& text, std::string& out) {
  size_t size = 0;
  while (size < text.size() &&
         (absl::ascii_isalnum(text[size]) || text[size] == '_' || text[size] == '$'))
    ++size;
  const std::string_view quote = NextAfterSpace(text.substr(size)) == ':' ? "\"" : "";
  out.append(quote).append(text.substr(0, size)).append(quote);
  text.remove_prefix(size);
}

}  // namespace

std::optional<std::string> TightenJson(std::string_view text) {
  if (NextAfterSpace(text) != '{' || text.find('\0') != std::string_view::npos) return std::nullopt;
  std::string out;
  int depth = 0;
  while (!text.empty()) {
    const char next = text.front();
    if (next == '"' || next == '\'') {
      if (!TakeQuoted(text, out)) return std::nullopt;
    } else if (absl::ascii_isalpha(next) || next == '_' || next == '$') {
      TakeWord(text, out);
    } else {
      text.remove_prefix(1);
      const bool trailing =
          next == ',' && (NextAfterSpace(text) == '}' || NextAfterSpace(text) == ']');
      out += trailing ? ' ' : next;
      depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
    }
  }
  return depth == 0 ? std::optional(std::move(out)) : std::nullopt;
}

}  // namespace worldkeep::hytale
