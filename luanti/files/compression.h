// The compression of a map block: one zstd frame from version 29 on, and before that two zlib
// streams amid its other bytes.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace worldkeep::luanti {

inline constexpr uint8_t kFirstWithLighting = 27;
inline constexpr uint8_t kFirstWithZstd = 29;

// A map block without its compression. From version 29 on, all of it is in `nodes`.
struct PlainBlock {
  uint8_t version = 0;
  std::string head{};
  std::string nodes{};
  std::string metadata{};
  std::string tail{};

  static absl::StatusOr<PlainBlock> Of(std::string_view bytes);
  // Unless it is `quick`, it gives the bytes that the game does by default.
  std::string Compressed(bool quick) const;
  uint64_t Hash() const;

  friend bool operator==(const PlainBlock&, const PlainBlock&) = default;
};

}  // namespace worldkeep::luanti
