#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

Schema::BuiltIns RegisterBuiltIns(Registry<ChunkStore>& chunks, Registry<EntityStore>& entities) {
  const auto saved = [](auto& registry, const char* name, const auto& codec, const char* what) {
    return registry.Register(name, codec, {what}).value();
  };
  constexpr const char* kRevision = "The revision at which what was loaded last changed.";
  return {
      saved(chunks, "WorldChunk", WorldChunk::MakeCodec(), "Marks a column."),
      saved(chunks, "ChunkColumn", ChunkColumn::MakeCodec(chunks), "A column's sections."),
      saved(chunks, "BlockChunk", BlockChunk::MakeCodec(), "A column's heights and tints."),
      saved(chunks, "EnvironmentChunk", EnvironmentChunk::MakeCodec(),
            "A column's environments, as vertical runs."),
      saved(chunks, "BlockHealthChunk", BlockHealthChunk::MakeCodec(),
            "A column's damaged blocks, in Hytale's encoding."),
      saved(chunks, "BlockComponentChunk", BlockComponentChunk::MakeCodec(chunks),
            "A column's block entities."),
      saved(chunks, "EntityChunk", EntityChunk::MakeCodec(entities), "A column's entities."),
      saved(chunks, "ChunkSection", ChunkSection::MakeCodec(), "Marks a section."),
      saved(chunks, "Block", BlockSection::MakeCodec(),
            "A section's blocks, rotation, filler, light and ticking set."),
      saved(chunks, "Fluid", FluidSection::MakeCodec(), "A section's fluids and their levels."),
      saved(chunks, "BlockPhysics", BlockPhysics::MakeCodec(), "What holds a section's blocks up."),
      chunks.RegisterTransient<BlockStateInfo>("BlockStateInfo", "Where a block entity is.")
          .value(),
      saved(entities, "Transform", Transform::MakeCodec(), "Where an entity is, in the world."),
      saved(entities, "UUID", UuidComponent::MakeCodec(), "An entity's lasting name."),
      entities.RegisterTransient<Unsaved>("Unsaved", "Keeps an entity from being saved.").value(),
      saved(entities, "Decay", Decay::MakeCodec(), "Removes an entity after some game time."),
      saved(entities, "Parent", Parent::MakeCodec(), "Makes an entity follow another."),
      chunks.RegisterTransient<Revision>("StoredRevision", kRevision).value(),
      entities.RegisterTransient<Revision>("StoredRevision", kRevision).value(),
      saved(chunks, "BlockHealthSection", BlockHealthSection::MakeCodec(),
            "A section's damaged blocks."),
      saved(chunks, "WorldkeepScheduledTicks", ScheduledTicks::MakeCodec(),
            "A column's cells that start to tick later."),
      saved(entities, "WorldkeepCurrentWorld", CurrentWorld::MakeCodec(),
            "The world that a player has been moved to."),
      saved(chunks, "WorldkeepGameData", GameData::MakeCodec(),
            "What a game other than Hytale keeps of a section.")};
}

bool LooksOpaque(std::string_view block) {
  if (block.starts_with('*')) block.remove_prefix(1);  // a state of a block
  const auto has = [block](std::string_view part) { return block.find(part) != block.npos; };
  if (block.starts_with("Plant_")) return has("_Leaves") || has("_Block");
  return !block.starts_with("Rubble_") && !has("_Branch_");
}

}  // namespace

Schema::Schema() : types_(RegisterBuiltIns(chunks_, entities_)), opaque_(LooksOpaque) {}

const Schema& Schema::Default() {
  static const auto* const kSchema = new Schema;  // never destroyed: threads may outlive main
  return *kSchema;
}

Holder<ChunkStore> Schema::NewSection() const {
  Holder<ChunkStore> section;
  section.Put(types_.fluid);
  section.Put(types_.chunk_section);
  section.Put(types_.block);
  return section;
}

Holder<ChunkStore> Schema::NewColumn() const {
  ChunkColumn sections;
  for (int y = 0; y < kStandardSections; ++y) sections.sections.emplace(y, NewSection());
  Holder<ChunkStore> column;
  column.Put(types_.block_component_chunk);
  column.Put(types_.environment_chunk);
  column.Put(types_.chunk_column, std::move(sections));
  column.Put(types_.world_chunk);
  column.Put(types_.block_health_chunk);
  column.Put(types_.block_chunk);
  column.Put(types_.entity_chunk);
  return column;
}

}  // namespace worldkeep
