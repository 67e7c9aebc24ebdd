// Heights and tints change smoothly. Each byte of a value is stored as its difference from the
// median-edge prediction of JPEG-LS, one plane of bytes after another. Tints are often few, and
// then a table of them leaves one plane.
#include <algorithm>
#include <vector>

#include "records/packing/schemes.h"
#include "util/byte_io.h"
#include "util/compression.h"
#include "worldkeep/chunks/coordinates.h"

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

std::string Residuals(std::string_view map) {
  std::string residuals(map.size(), '\0');
  const auto* bytes = reinterpret_cast<const uint8_t*>(map.data());
  ForEachByte(bytes, map.size() / kMapCells,
              [bytes, out = residuals.data()](size_t at, size_t place, int guess) {
                out[place] = static_cast<char>(bytes[at] - guess);
              });
  return residuals;
}

std::string FromResiduals(std::string_view residuals) {
  std::string map(residuals.size(), '\0');
  auto* bytes = reinterpret_cast<uint8_t*>(map.data());
  ForEachByte(bytes, map.size() / kMapCells,
              [bytes, in = residuals.data()](size_t at, size_t place, int guess) {
                bytes[at] = in[place] + guess;
              });
  return map;
}

constexpr size_t kTabledWidth = sizeof(uint32_t);
constexpr size_t kLargestTable = 256;
// So few values lie in patches, and prediction would only blur their borders.
constexpr size_t kLargestUnpredicted = 8;

}  // namespace

std::optional<std::string> PackMap(std::string_view map) {
  if (map.size() % kMapCells != 0) return std::nullopt;
  return Compress({Residuals(map)}, 3);
}

std::optional<std::string> UnpackMap(std::string_view data, size_t size) {
  const std::string residuals = Decompress(data, size).value_or("");
  if (residuals.size() != size || size % kMapCells != 0) return std::nullopt;
  return FromResiduals(residuals);
}

std::optional<std::string> PackTabledMap(std::string_view map) {
  if (map.size() != kTabledWidth * kMapCells) return std::nullopt;
  std::vector<uint32_t> table;
  for (size_t cell = 0; cell < kMapCells; ++cell) {
    const auto value = LoadLittle<uint32_t>(map.data(), cell);
    const auto place = std::ranges::lower_bound(table, value);
    if (place == table.end() || *place != value) table.insert(place, value);
    if (table.size() > kLargestTable) return std::nullopt;
  }
  std::string places(kMapCells, '\0');
  for (size_t cell = 0; cell < kMapCells; ++cell) {
    places[cell] = static_cast<char>(
        std::ranges::lower_bound(table, LoadLittle<uint32_t>(map.data(), cell)) - table.begin());
  }
  std::string content = table.size() > kLargestUnpredicted ? Residuals(places) : places;
  for (const uint32_t value : table) PutLittle(content, value);
  return Compress({content}, 3);
}

std::optional<std::string> UnpackTabledMap(std::string_view data, size_t size) {
  const std::string content =
      Decompress(data, kMapCells + kTabledWidth * kLargestTable).value_or("");
  if (content.size() < kMapCells || content.size() % kTabledWidth != 0 ||
      size != kTabledWidth * kMapCells)
    return std::nullopt;
  const size_t values = (content.size() - kMapCells) / kTabledWidth;
  std::string places = content.substr(0, kMapCells);
  if (values > kLargestUnpredicted) places = FromResiduals(places);
  std::string map(size, '\0');
  for (size_t cell = 0; cell < kMapCells; ++cell) {
    const auto place = static_cast<uint8_t>(places[cell]);
    if (place >= values) return std::nullopt;
    StoreLittle(map.data(), cell, LoadLittle<uint32_t>(&content[kMapCells], place));
  }
  return map;
}

}  // namespace worldkeep
