#include "hytale/files/save_files.h"

#include "absl/strings/ascii.h"
#include "records/records.h"
#include "util/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::hytale {
namespace {

using saves::FileContent;
using saves::FileTree;
using saves::SaveFile;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kSpace = " \t\r\n";

absl::StatusOr<std::string> ReadWhole(const FileTree& tree, const std::string& path) {
  WK_ASSIGN_OR_RETURN(const File file, tree.OpenFile(path, kMaxObjectBytes));
  return file.Read(0, kMaxObjectBytes);
}

// Whether the game keeps JSON text under this name.
bool IsJsonName(std::string_view name) {
  return name.ends_with(".json") || name == "instance.bson" || name.ends_with("/instance.bson");
}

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

// The game's parser takes more than JSON, so a file that was edited by hand can be live in the game
// and malformed to us.
//
// Gives the text with its bare keys and single quotes in double quotes, and without trailing
// commas. Nothing if it is not one whole object, as after a write that was cut short: no parser
// takes that.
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

absl::StatusOr<Document> ParseAsGame(std::string_view text) {
  absl::StatusOr<Document> strict = FromJson(text, JsonDialect::kHytale);
  if (!absl::IsInvalidArgument(strict.status())) return strict;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  absl::StatusOr<Document> loose = FromJson(TightenJson(text).value_or(""), JsonDialect::kHytale);
  return absl::IsInvalidArgument(loose.status()) ? strict : loose;
}

}  // namespace

absl::StatusOr<FileContent> ReadSaveFile(const FileTree& tree, const SaveFile& file) {
  absl::StatusOr<std::string> text = NotFound("is missing");
  if (file.present) text = ReadWhole(tree, file.path);
  if (!IsJsonName(file.path)) {
    WK_RETURN_IF_ERROR(text.status());
    return FileContent{Bytes(*std::move(text))};
  }
  absl::StatusOr<Document> document = text.ok() ? ParseAsGame(*text) : text.status();
  if (document.ok()) {
    const bool marked = text->starts_with(kByteOrderMark) && file.has_backup;
    return FileContent{*std::move(document),
                       marked ? "has a byte order mark, so the game reads its .bak instead" : ""};
  }
  const std::string cause = MessageOf(document.status());
  if (cause.starts_with("is not UTF-8"))
    return FileContent{Bytes(*std::move(text)), cause, true, true};
  const bool broken = text.ok() ? !absl::IsOutOfRange(document.status()) : !file.present;
  if (file.has_backup && broken && text.ok() && TightenJson(*text)) {
    return Invalid(
        "{}. The game may read it all the same, so its older .bak is not used; fix it, or remove "
        "it",
        cause);
  }
  if (file.has_backup && (broken || absl::IsDataLoss(text.status()))) {
    WK_ASSIGN_OR_RETURN(std::string backup, ReadWhole(tree, file.path + ".bak"));
    document = ParseAsGame(backup);
    const std::string note = cause + "; used its .bak instead";
    if (document.ok()) return FileContent{*std::move(document), note};
    if (!file.present || absl::IsOutOfRange(document.status())) {
      return FileContent{Bytes(std::move(backup)), note, !absl::IsOutOfRange(document.status())};
    }
  }
  WK_RETURN_IF_ERROR(text.status());
  return FileContent{Bytes(*std::move(text)), cause, broken};
}

}  // namespace worldkeep::hytale
