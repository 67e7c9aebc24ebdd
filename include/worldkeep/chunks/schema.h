// The registries of a game, with worldkeep's own components already in them.
//
// Register the game's components first; after that, threads may share the schema. It must outlive
// every holder and storage that uses it.
#pragma once

#include <functional>
#include <string_view>

#include "worldkeep/chunks/column.h"
#include "worldkeep/chunks/environment.h"
#include "worldkeep/chunks/revision.h"
#include "worldkeep/chunks/section.h"
#include "worldkeep/chunks/surface.h"

namespace worldkeep {

// Two more kinds of things that are declared like components. A world has one of each resource,
// stored as `resources/NAME.json`, and a message goes to whichever server has a column.
class WorldResources;
class Messages;
template <class T>
using ResourceType = ComponentType<WorldResources, T>;
template <class T>
using MessageType = ComponentType<Messages, T>;

class Schema {
 public:
  struct BuiltIns {
    ComponentType<ChunkStore, WorldChunk> world_chunk;
    ComponentType<ChunkStore, ChunkColumn> chunk_column;
    ComponentType<ChunkStore, BlockChunk> block_chunk;
    ComponentType<ChunkStore, EnvironmentChunk> environment_chunk;
    ComponentType<ChunkStore, BlockHealthChunk> block_health_chunk;
    ComponentType<ChunkStore, BlockComponentChunk> block_component_chunk;
    ComponentType<ChunkStore, EntityChunk> entity_chunk;
    ComponentType<ChunkStore, ChunkSection> chunk_section;
    ComponentType<ChunkStore, BlockSection> block;
    ComponentType<ChunkStore, FluidSection> fluid;
    ComponentType<ChunkStore, BlockPhysics> block_physics;
    ComponentType<ChunkStore, BlockStateInfo> block_state_info;
    ComponentType<EntityStore, Transform> transform;
    ComponentType<EntityStore, UuidComponent> uuid;
    ComponentType<EntityStore, Unsaved> unsaved;
    ComponentType<EntityStore, Decay> decay;
    ComponentType<EntityStore, Parent> parent;
    // Transient: the revision at which a loaded column or player last changed.
    ComponentType<ChunkStore, Revision> column_revision;
    ComponentType<EntityStore, Revision> player_revision;
    ComponentType<ChunkStore, BlockHealthSection> block_health_section;
    ComponentType<ChunkStore, ScheduledTicks> scheduled_ticks;
    ComponentType<EntityStore, CurrentWorld> current_world;
    ComponentType<ChunkStore, GameData> game_data;
  };

  Schema();

  // One with the built-in components alone, for tools.
  static const Schema& Default();

  Registry<ChunkStore>& chunks() { return chunks_; }
  const Registry<ChunkStore>& chunks() const { return chunks_; }
  Registry<EntityStore>& entities() { return entities_; }
  const Registry<EntityStore>& entities() const { return entities_; }
  Registry<WorldResources>& resources() { return resources_; }
  const Registry<WorldResources>& resources() const { return resources_; }
  Registry<Messages>& messages() { return messages_; }
  const Registry<Messages>& messages() const { return messages_; }
  const BuiltIns& types() const { return types_; }

  // Air, with the components and the ten sections that Hytale gives a new column.
  Holder<ChunkStore> NewColumn() const;
  Holder<ChunkStore> NewSection() const;

  // Whether a block counts for the height map. No save says which do, so the default goes by
  // Hytale's names: all but air, rubble, branches, and plants other than leaves and blocks.
  bool IsOpaque(std::string_view block) const { return block != kEmpty && opaque_(block); }
  void set_opaque(std::function<bool(std::string_view)> opaque) { opaque_ = std::move(opaque); }

 private:
  Registry<ChunkStore> chunks_;
  Registry<EntityStore> entities_;
  Registry<WorldResources> resources_;
  Registry<Messages> messages_;
  BuiltIns types_;
  std::function<bool(std::string_view)> opaque_;
};

}  // namespace worldkeep
