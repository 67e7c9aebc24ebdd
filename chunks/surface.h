// The heights and tints of a column: one of each for every IndexInMap.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// "BlockChunk".
struct BlockChunk {
  // The y of the top opaque block.
  std::array<int16_t, kMapCells> heights{};
  // 0xAARRGGBB.
  std::array<uint32_t, kMapCells> tints{};
  bool needs_physics = false;

  // The tables of values in the region file that this came from, where they do not follow from the
  // maps. They only serve to export the same bytes, and need no care when a map changes.
  std::vector<int16_t> height_table;
  std::vector<uint32_t> tint_table;

  static Codec<BlockChunk> MakeCodec();
};

}  // namespace worldkeep
