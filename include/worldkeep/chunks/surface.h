// The heights and tints of a column: one of each for every IndexInMap.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// From game version 0.7 on, the height where no block is opaque.
inline constexpr int16_t kNoHeight = INT16_MIN;

// "BlockChunk".
struct BlockChunk {
  // The y of the top opaque block, or `no_height`.
  std::array<int16_t, kMapCells> heights{};
  // 0xAARRGGBB.
  std::array<uint32_t, kMapCells> tints{};
  bool needs_physics = false;

  // The tables of values in the region file that this came from, where they do not follow from the
  // maps. They only serve to export the same bytes, and need no care when a map changes.
  std::vector<int16_t> height_table;
  std::vector<uint32_t> tint_table;

  // 0, or kNoHeight in a column of a game that knows it.
  int16_t no_height = 0;

  static Codec<BlockChunk> MakeCodec();
};

}  // namespace worldkeep
