#include "cli/text_file.h"

#include <array>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "util/errors.h"
#include "util/files.h"
#include "util/text.h"

namespace worldkeep::cli {

absl::StatusOr<std::string> ReadTextFile(const std::string& path, size_t max_mebibytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (std::array<char, 1 << 16> buffer{}; file;) {
    bytes.append(buffer.data(), file.read(buffer.data(), buffer.size()).gcount());
    if (bytes.size() > max_mebibytes << 20)
      return Invalid("{} is larger than {} MiB", path, max_mebibytes);
  }
  if (!file.is_open() || file.bad())
    return FileError("read", path, {errno, std::generic_category()});
  // Zero bytes are the sign of UTF-16 without a byte order mark.
  if (!IsUtf8(bytes) || bytes.find('\0') != std::string::npos)
    return Invalid("{} is not UTF-8; save it as UTF-8", path);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  return absl::StrReplaceAll(bytes, {{"\r\n", "\n"}, {"\r", "\n"}});
}

absl::StatusOr<std::string> ReadPemFile(const std::string& path) {
  WK_ASSIGN_OR_RETURN(std::string text, ReadTextFile(path));
  if (text.find("-----BEGIN ") == std::string::npos)
    return Invalid("{} is not in the PEM format", path);
  return text;
}

absl::StatusOr<Document> ReadJsonFile(const std::string& path, JsonDialect dialect) {
  constexpr size_t kMaxMebibytes = 512;
  WK_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kMaxMebibytes));
  absl::StatusOr<Document> document = FromJson(text, dialect);
  if (!document.ok()) return Invalid("{}: {}", path, MessageOf(document.status()));
  return document;
}

}  // namespace worldkeep::cli
