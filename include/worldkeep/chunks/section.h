// The components of a section: 32 x 32 x 32 cells, each addressed by IndexInSection.
#pragma once

#include <cstdint>
#include <string>

#include "worldkeep/chunks/levels.h"
#include "worldkeep/chunks/light.h"
#include "worldkeep/chunks/palette.h"
#include "worldkeep/chunks/ticking_set.h"
#include "worldkeep/ecs/ref.h"

namespace worldkeep {

class ChunkStore;

// "ChunkSection": marks a holder as a section.
struct ChunkSection {
  // Neither is saved: a ChunkStore sets them.
  SectionPos position;
  Ref<ChunkStore> column;

  static Codec<ChunkSection> MakeCodec();
};

// "Block".
struct BlockSection {
  // How many of Hytale's block renames the names have been through. The game applies later ones.
  int32_t migration_version = 11;
  Palette<std::string> blocks;
  // 0, or for a further cell of a large block its offset from the block's origin: signed 5-bit x,
  // z and y, from the lowest bit.
  Palette<uint16_t> filler;
  // yaw + 4 * pitch + 16 * roll, in quarter turns.
  Palette<uint8_t> rotation;
  Light local_light;
  Light global_light;
  TickingSet ticking;

  static Codec<BlockSection> MakeCodec();
};

// "Fluid". A cell's fluid is independent of its block.
struct FluidSection {
  Palette<std::string> fluids;
  Levels levels;

  static Codec<FluidSection> MakeCodec();
};

// "BlockPhysics".
struct BlockPhysics {
  // The distance to what holds the block up; 15 marks decoration.
  Levels support;

  static Codec<BlockPhysics> MakeCodec();
};

// "WorldkeepGameData": what a game other than Hytale keeps of a section, beyond the components
// above. Such a game may use all 256 rotations.
struct GameData {
  // A byte for each cell. A copy of the cell takes it along, and a new block starts with 0.
  Palette<uint8_t> cells;
  Bytes note;  // in a form of that game's own

  static Codec<GameData> MakeCodec();
};

// "BlockHealthSection": from game version 0.7 on, the blocks that are damaged or fragile. Each key
// is an IndexInSection.
struct BlockHealthSection {
  Document health;
  Document fragility;

  static Codec<BlockHealthSection> MakeCodec();
};

}  // namespace worldkeep
