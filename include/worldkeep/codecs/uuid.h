// A 128-bit identifier of a player, an entity or a world.
// It is not a library's, so that games need no further dependency.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace worldkeep {

struct Uuid {
  uint64_t high = 0;
  uint64_t low = 0;

  // Reads the 8-4-4-4-12 form, in either case.
  static absl::StatusOr<Uuid> Parse(std::string_view text);
  // A new one, of version 4.
  static Uuid Random();
  // `bytes` has 16 bytes, in the order they are printed.
  static Uuid FromBytes(std::string_view bytes);

  std::string ToString() const;
  std::string ToBytes() const;

  friend auto operator<=>(const Uuid&, const Uuid&) = default;
};

}  // namespace worldkeep
