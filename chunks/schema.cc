#include "worldkeep/chunks/schema.h"

namespace worldkeep {
namespace {

Schema::BuiltIns RegisterBuiltIns(Registry<ChunkStore>& chunks, Registry<EntityStore>& entities) {
  return {chunks.Register("WorldChunk", WorldChunk::MakeCodec()).value(),
          chunks.Register("ChunkColumn", ChunkColumn::MakeCodec(chunks)).value(),
          chunks.Register("BlockChunk", BlockChunk::MakeCodec()).value(),
          chunks.Register("EnvironmentChunk", EnvironmentChunk::MakeCodec()).value(),
          chunks.Register("BlockHealthChunk", BlockHealthChunk::MakeCodec()).value(),
          chunks.Register("BlockComponentChunk", BlockComponentChunk::MakeCodec(chunks)).value(),
          chunks.Register("EntityChunk", EntityChunk::MakeCodec(entities)).value(),
          chunks.Register("ChunkSection", ChunkSection::MakeCodec()).value(),
          chunks.Register("Block", BlockSection::MakeCodec()).value(),
          chunks.Register("Fluid", FluidSection::MakeCodec()).value(),
          chunks.Register("BlockPhysics", BlockPhysics::MakeCodec()).value(),
          entities.Register("Transform", Transform::MakeCodec()).value(),
          entities.Register("UUID", UuidComponent::MakeCodec()).value(),
          chunks.RegisterTransient<Revision>("StoredRevision").value(),
          entities.RegisterTransient<Revision>("StoredRevision").value()};
}

}  // namespace

Schema::Schema() : types_(RegisterBuiltIns(chunks_, entities_)) {}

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
