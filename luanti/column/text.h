// Luanti's strings are any bytes, and a document's are UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep::luanti {

// The most that one map block may hold, uncompressed.
inline constexpr size_t kMaxBlockBytes = size_t{64} << 20;

// The bytes themselves if they are text, and otherwise `\x` and all of them in hexadecimal.
std::string TextOf(std::string_view bytes);
std::string BytesOf(std::string_view text);

// Reads the fields of a document, and keeps the first fault. A missing field has its default.
class Fields {
 public:
  // `path` leads to it, for messages. A null pointer has no fields.
  Fields(const Value* document, std::string path, absl::Status& fault);

  Fields Inner(const std::string& key) const { return Inner(key, Find(key)); }
  Fields Inner(const std::string& key, const Value* value) const {
    return {value, path_ + '.' + key, *fault_};
  }
  const std::vector<Field>& all() const;
  const Value* Find(std::string_view key) const;

  int64_t Number(const char* key, int64_t least, int64_t most, int64_t otherwise = 0) const;
  // These give BytesOf the text.
  std::string Text(const char* key) const { return TextIn(key, Find(key)); }
  std::string TextIn(std::string_view key, const Value* value) const;
  // It is at fault if it has any other key.
  void Only(std::initializer_list<std::string_view> keys) const;
  void Fail(std::string_view key, std::string_view cause) const;

 private:
  const Document* document_;
  std::string path_;
  absl::Status* fault_;
};

}  // namespace worldkeep::luanti
