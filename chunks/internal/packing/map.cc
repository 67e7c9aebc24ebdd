// Heights and tints change smoothly. Each byte of a value is stored as its difference from the
// median-edge prediction of JPEG-LS, one plane of bytes after another.
#include <algorithm>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/internal/compression.h"
#include "worldkeep/chunks/internal/packing/schemes.h"

namespace worldkeep {
namespace {

// Gives `visit` each byte's place in the map, its place among the differences, and its prediction
// from `map`.
template <class Visit>
void ForEachByte(const uint8_t* map, size_t width, Visit visit) {
  const size_t row = width * kSectionSize;
  for (size_t cell = 0, at = 0; cell < kMapCells; ++cell) {
    const size_t distance = cell % kSectionSize == 0 ? row : width;
    const bool at_edge = cell < kSectionSize || distance == row;
    for (size_t plane = 0; plane < width; ++plane, ++at) {
      int guess = cell == 0 ? 0 : map[at - distance];
      if (!at_edge) {
        const int behind = map[at - row];
        guess = std::min(std::max(guess + behind - map[at - row - width], std::min(guess, behind)),
                         std::max(guess, behind));
      }
      visit(at, plane * kMapCells + cell, guess);
    }
  }
}

}  // namespace

std::optional<std::string> PackMap(std::string_view map) {
  if (map.size() % kMapCells != 0) return std::nullopt;
  std::string residuals(map.size(), '\0');
  const auto* bytes = reinterpret_cast<const uint8_t*>(map.data());
  ForEachByte(bytes, map.size() / kMapCells,
              [bytes, out = residuals.data()](size_t at, size_t place, int guess) {
                out[place] = static_cast<char>(bytes[at] - guess);
              });
  return Compress({residuals}, 3);
}

std::optional<std::string> UnpackMap(std::string_view data, size_t size) {
  const std::string residuals = Decompress(data, size).value_or("");
  if (residuals.size() != size || size % kMapCells != 0) return std::nullopt;
  std::string map(size, '\0');
  auto* bytes = reinterpret_cast<uint8_t*>(map.data());
  ForEachByte(bytes, size / kMapCells,
              [bytes, in = residuals.data()](size_t at, size_t place, int guess) {
                bytes[at] = in[place] + guess;
              });
  return map;
}

}  // namespace worldkeep
