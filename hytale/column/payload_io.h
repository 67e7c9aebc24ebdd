// Pieces that several of Hytale's payloads share.
#pragma once

#include <string>
#include <string_view>

#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep::hytale {

inline absl::Status CheckRead(const ByteReader& reader) {
  return reader.ok() ? absl::OkStatus() : Invalid("the payload ends early");
}

inline std::string ReadText(ByteReader& reader) {
  return std::string(reader.Take(reader.Big<uint16_t>()));
}

inline void WriteText(std::string& out, std::string_view text) {
  PutBig(out, static_cast<uint16_t>(text.size()));
  out += text;
}

}  // namespace worldkeep::hytale
