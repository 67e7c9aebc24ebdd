// Most rows of 32 cells equal the row behind or the row below, or nearly so. Each row is stored as
// the choice of one of the two, a mask of the cells that differ from it, and those cells.
#include <array>
#include <bit>
#include <cstring>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/internal/compression.h"
#include "worldkeep/chunks/internal/packing.h"
#include "worldkeep/codecs/internal/byte_io.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kRow = kSectionSize;
constexpr uint8_t kFromBelow = 1;
constexpr uint8_t kHasMask = 2;

// The row that predicts the one at `offset`. Before the first cell lie zeros.
const char* Reference(const char* cells, size_t offset, bool below) {
  static constexpr std::array<char, kRow> kZeros{};
  const size_t distance = below ? kMapCells : kRow;
  return offset < distance ? kZeros.data() : cells + offset - distance;
}

// Bit x is set where the rows differ.
uint32_t Differences(const char* a, const char* b) {
  constexpr uint64_t kLow7 = 0x7f7f7f7f7f7f7f7f;
  constexpr uint64_t kGatherTopBits = 0x0002040810204081;
  uint32_t mask = 0;
  for (size_t i = 0; i < kRow / 8; ++i) {
    const uint64_t x = LoadLittle<uint64_t>(a, i) ^ LoadLittle<uint64_t>(b, i);
    const uint64_t nonzero = (((x & kLow7) + kLow7) | x) & ~kLow7;
    mask |= static_cast<uint32_t>(nonzero * kGatherTopBits >> 56) << (8 * i);
  }
  return mask;
}

}  // namespace

std::optional<std::string> PackRows(std::string_view cells) {
  if (cells.size() % kSectionCells != 0) return std::nullopt;
  std::string modes;
  std::string masks;
  std::string literals;
  for (size_t offset = 0; offset < cells.size(); offset += kRow) {
    const char* row = cells.data() + offset;
    uint8_t mode = 0;
    uint32_t mask = Differences(row, Reference(cells.data(), offset, false));
    if (mask != 0) {
      const uint32_t below = Differences(row, Reference(cells.data(), offset, true));
      if (std::popcount(below) < std::popcount(mask)) {
        mode = kFromBelow;
        mask = below;
      }
    }
    modes += static_cast<char>(mask == 0 ? mode : mode | kHasMask);
    if (mask != 0) PutLittle(masks, mask);
    for (; mask != 0; mask &= mask - 1) literals += row[std::countr_zero(mask)];
  }
  return Compress({modes, masks, literals}, 3);
}

absl::StatusOr<std::string> UnpackRows(std::string_view data, size_t size) {
  const size_t rows = size / kRow;
  WK_ASSIGN_OR_RETURN(const std::string streams, Decompress(data, rows * 5 + size));
  ByteReader reader(streams);
  const std::string_view modes = reader.Take(rows);
  size_t mask_count = 0;
  for (const char mode : modes) mask_count += (mode & kHasMask) / kHasMask;
  ByteReader masks(reader.Take(mask_count * 4));
  if (size % kSectionCells != 0 || !reader.ok()) return Invalid("the packed rows end early");

  std::string cells(size, '\0');
  const char* literal = reader.rest().data();
  const char* const end = streams.data() + streams.size();
  for (size_t i = 0; i < rows; ++i) {
    char* row = cells.data() + i * kRow;
    std::memcpy(row, Reference(cells.data(), i * kRow, (modes[i] & kFromBelow) != 0), kRow);
    if ((modes[i] & kHasMask) == 0) continue;
    for (auto mask = masks.Little<uint32_t>(); mask != 0; mask &= mask - 1) {
      if (literal == end) return Invalid("the packed cells end early");
      row[std::countr_zero(mask)] = *literal++;
    }
  }
  if (literal != end) return Invalid("the packed cells have bytes left over");
  return cells;
}

}  // namespace worldkeep
