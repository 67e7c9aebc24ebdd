// Heights and tints change smoothly. Each byte of a value is stored as its difference from the
// median-edge prediction of JPEG-LS, one plane of bytes after another. Tints are often few, and
// then a table of them leaves one plane.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "records/packing/schemes.h"
#include "util/byte_io.h"
#include "util/compression.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep {
namespace {

// Four planes are taken at a time, as the first lanes of a vector and the bytes of a word.
constexpr size_t kPlanes = 4;
using Lanes = uint8_t __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));
using PlaneGroup = std::array<uint32_t, kMapCells>;

Lanes Least(Lanes a, Lanes b) { return a < b ? a : b; }
Lanes Most(Lanes a, Lanes b) { return a < b ? b : a; }

// Turns values into their differences, or back. Beyond the edges all is 0.
template <bool kRestores>
void Predict(PlaneGroup& cells) {
  std::array<Lanes, kSectionSize> behind{};
  for (size_t row = 0; row < kMapCells; row += kSectionSize) {
    Lanes left{};
    Lanes corner{};
    for (size_t x = 0; x < kSectionSize; ++x) {
      const Lanes low = Least(left, behind[x]);
      const Lanes high = Most(left, behind[x]);
      const Lanes guess = low + high - Least(Most(corner, low), high);
      const auto given = std::bit_cast<Lanes>(Words{cells[row + x]});
      const Lanes result = kRestores ? given + guess : given - guess;
      cells[row + x] = std::bit_cast<Words>(result)[0];
      left = kRestores ? result : given;
      corner = std::exchange(behind[x], left);
    }
  }
}

// The map has the bytes of a cell together, and the differences those of a plane.
template <bool kRestores>
std::string Convert(std::string_view from) {
  const size_t width = from.size() / kMapCells;
  const size_t read_step = kRestores ? 1 : width;
  const size_t write_step = kRestores ? width : 1;
  std::string to(from.size(), '\0');
  for (size_t first = 0; first < width; first += kPlanes) {
    const size_t planes = std::min(kPlanes, width - first);
    PlaneGroup cells{};
    for (size_t i = 0; i < planes; ++i) {
      const char* in = from.data() + (first + i) * (kRestores ? kMapCells : 1);
      for (size_t cell = 0; cell < kMapCells; ++cell)
        cells[cell] |= uint32_t{static_cast<uint8_t>(in[cell * read_step])} << 8 * i;
    }
    Predict<kRestores>(cells);
    for (size_t i = 0; i < planes; ++i) {
      char* out = to.data() + (first + i) * (kRestores ? 1 : kMapCells);
      for (size_t cell = 0; cell < kMapCells; ++cell)
        out[cell * write_step] = static_cast<char>(cells[cell] >> 8 * i);
    }
  }
  return to;
}

std::string Residuals(std::string_view map) { return Convert<false>(map); }
std::string FromResiduals(std::string_view residuals) { return Convert<true>(residuals); }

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
    if (cell > 0 && value == LoadLittle<uint32_t>(map.data(), cell - 1)) continue;
    const auto place = std::ranges::lower_bound(table, value);
    if (place == table.end() || *place != value) table.insert(place, value);
    if (table.size() > kLargestTable) return std::nullopt;
  }
  std::string places(kMapCells, '\0');
  for (size_t cell = 0, place = 0; cell < kMapCells; ++cell) {
    const auto value = LoadLittle<uint32_t>(map.data(), cell);
    if (table[place] != value) place = std::ranges::lower_bound(table, value) - table.begin();
    places[cell] = static_cast<char>(place);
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
