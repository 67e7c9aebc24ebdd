#include "cli/text_file.h"

#include <iconv.h>

#include <array>
#include <fstream>

#include "absl/strings/str_replace.h"
#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::cli {

namespace {

// Windows tools save "Unicode" as UTF-16, and put a mark before UTF-8.
absl::StatusOr<std::string> DecodeText(std::string bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) return bytes;
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0) return Invalid("begins as UTF-16, and cannot be read as that");
  return text.substr(0, text.size() - out_left);
}

}  // namespace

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
  const absl::StatusOr<std::string> text = DecodeText(std::move(bytes));
  WK_RETURN_IF_ERROR(At(path, text.status()));
  return absl::StrReplaceAll(*text, {{"\r\n", "\n"}, {"\r", "\n"}});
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
