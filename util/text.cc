#include "util/text.h"

#include <bson/bson.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "util/byte_io.h"

namespace worldkeep {

bool IsUtf8(std::string_view text) {
  uint64_t bits = 0;
  for (size_t i = 0; i < text.size() / 8; ++i) bits |= LoadLittle<uint64_t>(text.data(), i);
  for (const char each : text.substr(text.size() / 8 * 8)) bits |= static_cast<uint8_t>(each);
  if ((bits & 0x8080808080808080) == 0) return true;
  // libbson accepts Java's two-byte NUL, which protobuf and JSON readers do not.
  return bson_utf8_validate(text.data(), text.size(), /*allow_null=*/true) &&
         text.find('\xc0') == std::string_view::npos;
}

std::string Printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const std::string_view character = text.substr(0, std::max(1, std::countl_one(lead)));
    const bool control = lead < 0x20 || lead == 0x7f ||
                         (lead == 0xc2 && static_cast<uint8_t>(character.back()) < 0xa0);
    if (control || !IsUtf8(character)) {
      out += fmt::format("\\x{:02x}", lead);
      text.remove_prefix(1);
    } else {
      out += character;
      text.remove_prefix(character.size());
    }
  }
  return out;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

}  // namespace worldkeep
