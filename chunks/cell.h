// Reading all that a column holds about one cell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "worldkeep/chunks/column.h"
#include "worldkeep/chunks/palette.h"

namespace worldkeep {

struct Cell {
  std::string block = kEmpty;
  uint8_t rotation = 0;
  uint16_t filler = 0;
  bool ticking = false;
  uint16_t local_light = 0;
  uint16_t global_light = 0;
  std::string fluid = kEmpty;
  uint8_t fluid_level = 0;
  uint8_t support = 0;
  // These are empty where the column does not say, or says it in a way that we cannot read.
  std::optional<int16_t> height;
  std::optional<uint32_t> tint;
  std::optional<std::string> environment;
  std::optional<Holder<ChunkStore>> block_entity;
};

// Only the position within the column counts. Fails, rather than answer "air", if the cell lies in
// a component that is kept without being understood.
absl::StatusOr<Cell> ReadCell(const Holder<ChunkStore>& column, BlockPos position);

}  // namespace worldkeep
