// Positions of blocks, sections and columns, and the indices of cells within them. Every function
// is right for negative coordinates.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace worldkeep {

inline constexpr int kSectionSize = 32;
inline constexpr int kMapCells = kSectionSize * kSectionSize;
inline constexpr int kSectionCells = kMapCells * kSectionSize;

// Sections lie where a block's index in its column fits in 32 bits.
inline constexpr int32_t kMinSectionY = -(1 << 16);
inline constexpr int32_t kMaxSectionY = (1 << 16) - 1;

struct BlockPos {
  int32_t x = 0;
  int32_t y = 0;
  int32_t z = 0;

  friend auto operator<=>(const BlockPos&, const BlockPos&) = default;
};

// In columns of 32 x 32 blocks.
struct ColumnPos {
  int32_t x = 0;
  int32_t z = 0;

  friend auto operator<=>(const ColumnPos&, const ColumnPos&) = default;
};

struct ColumnPosHash {
  size_t operator()(ColumnPos column) const noexcept {
    return uint64_t{static_cast<uint32_t>(column.x)} * 0x9e3779b97f4a7c15 +
           static_cast<uint32_t>(column.z);
  }
};

// In sections of 32 x 32 x 32 blocks.
struct SectionPos {
  ColumnPos column;
  int32_t y = 0;

  friend auto operator<=>(const SectionPos&, const SectionPos&) = default;
};

// The square of the distance, in columns. It does not overflow.
constexpr double SquareDistance(ColumnPos a, ColumnPos b) {
  const double x = static_cast<double>(a.x) - b.x;
  const double z = static_cast<double>(a.z) - b.z;
  return x * x + z * z;
}

constexpr ColumnPos ColumnOf(BlockPos block) { return {block.x >> 5, block.z >> 5}; }
constexpr SectionPos SectionOf(BlockPos block) { return {ColumnOf(block), block.y >> 5}; }

// These three take world coordinates or local ones alike.
constexpr int IndexInMap(int32_t x, int32_t z) { return (z & 31) << 5 | (x & 31); }
constexpr int IndexInSection(int32_t x, int32_t y, int32_t z) {
  return (y & 31) << 10 | IndexInMap(x, z);
}
constexpr int32_t IndexBlockInColumn(int32_t x, int32_t y, int32_t z) {
  return y << 10 | IndexInMap(x, z);
}

// The inverses, which serve for an index in a section or a map too. X and Z are local.
constexpr int32_t XFromBlockInColumn(int32_t index) { return index & 31; }
constexpr int32_t YFromBlockInColumn(int32_t index) { return index >> 10; }
constexpr int32_t ZFromBlockInColumn(int32_t index) { return index >> 5 & 31; }

constexpr BlockPos BlockInColumn(ColumnPos column, int32_t index) {
  return {column.x << 5 | XFromBlockInColumn(index), YFromBlockInColumn(index),
          column.z << 5 | ZFromBlockInColumn(index)};
}

// A rectangle of columns, with both corners included.
struct Area {
  ColumnPos min;
  ColumnPos max;

  // Between any two opposite corners.
  static constexpr Area Between(ColumnPos a, ColumnPos b) {
    return {{std::min(a.x, b.x), std::min(a.z, b.z)}, {std::max(a.x, b.x), std::max(a.z, b.z)}};
  }
  // It stops where the coordinates do.
  static constexpr Area Around(ColumnPos centre, int32_t radius) {
    const auto reach = [](int64_t from, int64_t by) {
      return static_cast<int32_t>(std::clamp<int64_t>(from + by, INT32_MIN, INT32_MAX));
    };
    const int64_t by = radius;
    return {{reach(centre.x, -by), reach(centre.z, -by)},
            {reach(centre.x, by), reach(centre.z, by)}};
  }

  constexpr bool Contains(ColumnPos column) const {
    return column.x >= min.x && column.x <= max.x && column.z >= min.z && column.z <= max.z;
  }

  template <class Visit>
  constexpr void ForEach(Visit visit) const {
    for (int64_t x = min.x; x <= max.x; ++x) {
      for (int64_t z = min.z; z <= max.z; ++z) {
        visit(ColumnPos{static_cast<int32_t>(x), static_cast<int32_t>(z)});
      }
    }
  }

  friend bool operator==(const Area&, const Area&) = default;
};

// Of cells, with both corners included.
struct Box {
  BlockPos min;
  BlockPos max;

  bool Contains(BlockPos at) const {
    return at.x >= min.x && at.x <= max.x && at.y >= min.y && at.y <= max.y && at.z >= min.z &&
           at.z <= max.z;
  }
  Area columns() const { return {ColumnOf(min), ColumnOf(max)}; }

  friend bool operator==(const Box&, const Box&) = default;
};

}  // namespace worldkeep
