#include "bench/terrain.h"

#include <cmath>

#include "chunks/sample_terrain.h"
#include "hytale/column/column_document.h"
#include "hytale/region_file.h"
#include "hytale/save.h"
#include "util/errors.h"

namespace worldkeep::bench {
namespace {

constexpr size_t kDistinctColumns = 256;

absl::StatusOr<std::vector<std::string>> Generated() {
  std::vector<std::string> columns;
  for (int32_t i = 0; columns.size() < kDistinctColumns; ++i) {
    const auto column = SampleColumn(Schema::Default(), {i % 16, i / 16}, 1);
    WK_ASSIGN_OR_RETURN(columns.emplace_back(), hytale::ColumnToBson(column.Encode()));
  }
  return columns;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> TerrainBson(const Options& options) {
  if (!options.saves) return Generated();
  std::filesystem::path place = *options.saves;
  if (exists(place / "dense")) place /= "dense";
  WK_ASSIGN_OR_RETURN(const hytale::Save save, hytale::Save::Find(place));
  std::vector<std::string> columns;
  for (const auto& [region, path] : save.worlds.front().regions) {
    WK_ASSIGN_OR_RETURN(const File file, save.tree->OpenFile(path, UINT32_MAX));
    WK_ASSIGN_OR_RETURN(const auto reader,
                        hytale::RegionReader::Open(std::bind_front(&File::Read, &file)));
    for (int slot = 0; slot < kMapCells && columns.size() < kDistinctColumns; ++slot) {
      WK_ASSIGN_OR_RETURN(auto bson, reader.Read(slot));
      if (bson) columns.push_back(*std::move(bson));
    }
  }
  if (columns.empty()) return FailedPrecondition("{} has no columns", place.string());
  return columns;
}

absl::StatusOr<Terrain> Terrain::Load(const Options& options, const Schema& schema) {
  WK_ASSIGN_OR_RETURN(const std::vector<std::string> all, TerrainBson(options));
  Terrain terrain;
  terrain.schema_ = &schema;
  for (const std::string& bson : all) {
    WK_ASSIGN_OR_RETURN(const Document column, hytale::ColumnFromBson(bson));
    WK_ASSIGN_OR_RETURN(terrain.columns_.emplace_back(),
                        Holder<ChunkStore>::Decode(schema.chunks(), column));
  }
  return terrain;
}

Holder<ChunkStore> Terrain::At(ColumnPos position) const {
  Holder<ChunkStore> column =
      columns_[((position.x & 15) * 16 + (position.z & 15)) % columns_.size()];
  for (Holder<EntityStore>& entity : column.Ensure(schema_->types().entity_chunk)->entities) {
    entity.Put(schema_->types().uuid, {Uuid::Random()});
    Transform* transform = entity.Get<Transform>();
    if (transform == nullptr) continue;
    auto& [x, y, z] = transform->position;
    x += (position.x - std::floor(x / kSectionSize)) * kSectionSize;
    z += (position.z - std::floor(z / kSectionSize)) * kSectionSize;
  }
  return column;
}

}  // namespace worldkeep::bench
