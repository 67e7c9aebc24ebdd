#include "worldkeep/chunks/section.h"

#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {

// Each of these with cells has one required field. It tells our form from a payload that was kept
// as Hytale wrote it: see model_form.h.

Codec<ChunkSection> ChunkSection::MakeCodec() { return BuilderCodec<ChunkSection>(); }

Codec<BlockSection> BlockSection::MakeCodec() {
  return BuilderCodec<BlockSection>()
      .Version(6)
      .Field("Migration", &BlockSection::migration_version, Required())
      .Field("Blocks", &BlockSection::blocks, OmitDefault())
      .Field("Filler", &BlockSection::filler, OmitDefault())
      .Field("Rotation", &BlockSection::rotation, OmitDefault())
      .Field("LocalLight", &BlockSection::local_light, OmitDefault())
      .Field("GlobalLight", &BlockSection::global_light, OmitDefault())
      .Field("Ticking", &BlockSection::ticking, OmitDefault());
}

Codec<FluidSection> FluidSection::MakeCodec() {
  return BuilderCodec<FluidSection>()
      .Field("Fluids", &FluidSection::fluids, Required())
      .Field("Levels", &FluidSection::levels, OmitDefault());
}

Codec<BlockPhysics> BlockPhysics::MakeCodec() {
  return BuilderCodec<BlockPhysics>().Field("Support", &BlockPhysics::support, Required());
}

Codec<GameData> GameData::MakeCodec() {
  return BuilderCodec<GameData>()
      .Field("Values", &GameData::cells, OmitDefault())
      .Field("Note", &GameData::note, OmitDefault());
}

Codec<BlockHealthSection> BlockHealthSection::MakeCodec() {
  return BuilderCodec<BlockHealthSection>()
      .Field("Health", &BlockHealthSection::health, OmitDefault())
      .Field("Fragility", &BlockHealthSection::fragility, OmitDefault());
}

}  // namespace worldkeep
