#include "hytale/files/save_files.h"

#include "codecs/inspect.h"
#include "hytale/files/loose_json.h"
#include "records/records.h"
#include "util/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::hytale {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

absl::StatusOr<std::string> ReadWhole(const FileTree& tree, const std::string& path) {
  WK_ASSIGN_OR_RETURN(const File file, tree.OpenFile(path, kMaxObjectBytes));
  return file.Read(0, kMaxObjectBytes);
}

// Whether the game keeps JSON text under this name.
bool IsJsonName(std::string_view name) {
  return name.ends_with(".json") || name == "instance.bson" || name.ends_with("/instance.bson");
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

uint64_t HashOfContent(const Content& content) {
  return std::visit([](const auto& value) { return ContentHash(value); }, content);
}

}  // namespace worldkeep::hytale
