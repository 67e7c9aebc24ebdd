// The components of a column that hold other holders: its sections, block entities and entities.
// surface.h and environment.h have the rest. A stored column need not have any of them.
//
// While a column is in a World, what these three hold is taken out to be entities of their own.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/entity.h"
#include "worldkeep/ecs/holder.h"
#include "worldkeep/ecs/ref.h"

namespace worldkeep {

// The kind of store that holds columns, sections and block entities.
class ChunkStore;

// Hytale's region files hold sections 0 to 9.
inline constexpr int kStandardSections = 10;

// "WorldChunk": marks a holder as a column.
struct WorldChunk {
  ColumnPos position;  // not saved: a ChunkStore sets it

  static Codec<WorldChunk> MakeCodec();
};

// "ChunkColumn".
struct ChunkColumn {
  // By y, from kMinSectionY to kMaxSectionY. A section that is not here is air.
  std::map<int32_t, Holder<ChunkStore>> sections;

  static Codec<ChunkColumn> MakeCodec(const Registry<ChunkStore>& registry);
};

struct BlockEntity {
  int32_t index = 0;  // IndexBlockInColumn
  Holder<ChunkStore> holder;
};

// "BlockStateInfo": where a block entity is. A ChunkStore adds it, and it is never saved.
struct BlockStateInfo {
  static constexpr bool kImmutable = true;

  BlockPos position;
  Ref<ChunkStore> column;
};

// "BlockComponentChunk".
struct BlockComponentChunk {
  // At most one for a block, in any order.
  std::vector<BlockEntity> block_entities;

  // Null if the block has none.
  const Holder<ChunkStore>* Find(int32_t index) const;

  static Codec<BlockComponentChunk> MakeCodec(const Registry<ChunkStore>& registry);
};

// "EntityChunk". Players are not among the entities.
struct EntityChunk {
  std::vector<Holder<EntityStore>> entities;

  static Codec<EntityChunk> MakeCodec(const Registry<EntityStore>& registry);
};

// "WorldkeepScheduledTicks": the cells that start to tick later. In a World,
// ChunkStore::ScheduleTick takes its place.
struct ScheduledTicks {
  std::vector<int32_t> cells;   // each an IndexBlockInColumn
  std::vector<int64_t> millis;  // for each, the game time that is left

  static Codec<ScheduledTicks> MakeCodec();
};

// "BlockHealthChunk": damaged and fragile blocks, in Hytale's own encoding. The default is none.
struct BlockHealthChunk {
  Bytes data{std::string("\x02\0\0\0\0\0\0\0\0", 9)};

  static Codec<BlockHealthChunk> MakeCodec();
};

}  // namespace worldkeep
