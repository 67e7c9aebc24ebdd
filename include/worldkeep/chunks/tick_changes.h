// What has changed in a World during one tick, for telling its players. Nothing is listed twice.
#pragma once

#include <string_view>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/entity.h"
#include "worldkeep/ecs/ref.h"

namespace worldkeep {

// An entity that came and went within the tick is not listed, and one that did either is not among
// the changed.
struct EntityChanges {
  struct Removed {
    Ref<EntityStore> ref;  // it no longer resolves
    Uuid uuid;             // zero if it had none
    uint32_t network_id;   // zero if it had none
    RemoveReason reason;
  };
  // A saved component that was changed, added or removed.
  struct Changed {
    Ref<EntityStore> ref;
    std::string_view component;
  };

  std::vector<Ref<EntityStore>> added;
  std::vector<Removed> removed;
  std::vector<Changed> changed;  // those of one entity follow each other
};

// Replicas of other servers' columns count like this server's own.
struct TickChanges {
  // A column in both has been replaced.
  std::vector<ColumnPos> unloaded;
  std::vector<ColumnPos> loaded;
  // Their block, rotation or fluid.
  std::vector<BlockPos> cells;
  // The game has changed their blocks or fluids through the components, so any cell may differ.
  std::vector<SectionPos> sections;
  // One has come, gone or changed there.
  std::vector<BlockPos> block_entities;
  EntityChanges entities;
  EntityChanges remote;  // of World::remote
  std::vector<std::string_view> resources;
};

}  // namespace worldkeep
