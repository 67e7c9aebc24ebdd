// Heights and tints change smoothly. Each byte of a value is stored as its difference from the
// median-edge prediction of JPEG-LS, one plane of bytes after another.
#include <algorithm>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/internal/compression.h"
#include "worldkeep/chunks/internal/packing.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

// Predicts `*at`, a byte of map cell `cell`, from the cells before it. They lie `width` apart.
uint8_t Predict(const uint8_t* at, size_t cell, size_t width) {
  const size_t row = width * kSectionSize;
  if (cell < kSectionSize) return cell == 0 ? 0 : *(at - width);
  if (cell % kSectionSize == 0) return *(at - row);
  const int left = *(at - width);
  const int behind = *(at - row);
  const int slope = left + behind - *(at - row - width);
  return std::clamp(slope, std::min(left, behind), std::max(left, behind));
}

}  // namespace

std::optional<std::string> PackMap(std::string_view map) {
  if (map.size() % kMapCells != 0) return std::nullopt;
  const size_t width = map.size() / kMapCells;
  std::string residuals(map.size(), '\0');
  for (size_t plane = 0; plane < width; ++plane) {
    for (size_t cell = 0; cell < kMapCells; ++cell) {
      const auto* at = reinterpret_cast<const uint8_t*>(map.data()) + cell * width + plane;
      residuals[plane * kMapCells + cell] = static_cast<char>(*at - Predict(at, cell, width));
    }
  }
  return Compress({residuals}, 3);
}

absl::StatusOr<std::string> UnpackMap(std::string_view data, size_t size) {
  WK_ASSIGN_OR_RETURN(const std::string residuals, Decompress(data, size));
  if (residuals.size() != size || size % kMapCells != 0) return Invalid("not a packed map");
  const size_t width = size / kMapCells;
  std::string map(size, '\0');
  for (size_t cell = 0; cell < kMapCells; ++cell) {
    for (size_t plane = 0; plane < width; ++plane) {
      auto* at = reinterpret_cast<uint8_t*>(map.data()) + cell * width + plane;
      *at = residuals[plane * kMapCells + cell] + Predict(at, cell, width);
    }
  }
  return map;
}

}  // namespace worldkeep
