// One cell of a column that is in a holder. ChunkStore has the same for a column in a World.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "worldkeep/chunks/schema.h"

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
  // From game version 0.7 on, there is no height where no block is opaque.
  std::optional<int16_t> height;
  std::optional<uint32_t> tint;
  std::optional<std::string> environment;
  std::optional<Holder<ChunkStore>> block_entity;
};

// Only the position within the column counts. Fails, rather than answer "air", if the cell lies in
// a component that is kept without being understood.
absl::StatusOr<Cell> ReadCell(const Holder<ChunkStore>& column, BlockPos position);

// Changes a block, as the game would. The new one gets this one cell. If the old one had further
// cells in this column, they become air. Each of these cells loses its block entity, rotation,
// filler, support and damage; its fluid, and whether it ticks, stay. The height map stays true, and
// the light is dropped from the cell's section to those of the old and the new height. Setting the
// block that is already there changes nothing, and neither does a failure.
absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block);

}  // namespace worldkeep
