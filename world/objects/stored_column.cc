#include "world/objects/stored_column.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "codecs/inspect.h"
#include "records/packing.h"
#include "records/record_documents.h"

namespace worldkeep {
namespace {

std::vector<SharedHolder> TakeEntities(Holder<ChunkStore>& column) {
  std::vector<SharedHolder> entities;
  auto* list = column.Get<EntityChunk>();
  if (list == nullptr) return entities;
  for (Holder<EntityStore>& entity : std::exchange(list->entities, {}))
    entities.push_back(Shared(std::move(entity)));
  return entities;
}

bool OfCells(RecordId id) {
  return id.kind == RecordKind::kSection || id.kind == RecordKind::kTicking;
}

bool Holds(const Record& record, const Document& document) {
  const absl::StatusOr<Document> stored = FromCapnp(record.payload, VoxelPacker());
  return stored.ok() && *stored == document;
}

}  // namespace

size_t StoredColumn::bytes() const {
  constexpr size_t kStructsAndTables = 16 << 10;
  size_t packed = 0;
  for (size_t i = 0; terrain && i < terrain->size(); ++i) packed += (*terrain)[i].payload.size();
  return kStructsAndTables + packed + terrain_bytes + entity_bytes;
}

std::vector<int32_t> StoredColumn::UnchangedSections(const std::vector<int32_t>& changed) const {
  std::vector<int32_t> unchanged;
  for (size_t i = 0; terrain && i < terrain->size(); ++i) {
    const RecordId id = (*terrain)[i].id;
    if (id.kind == RecordKind::kSection && !std::ranges::binary_search(changed, id.section))
      unchanged.push_back(id.section);
  }
  return unchanged;
}

absl::StatusOr<LoadedColumn> LoadedColumn::Of(const Schema& schema, StoredObject object) {
  WK_ASSIGN_OR_RETURN(Holder<ChunkStore> holder, object.ToColumn(schema));
  LoadedColumn loaded{.terrain = std::move(holder), .revision = object.revision};
  loaded.entities = TakeEntities(loaded.terrain);
  std::vector<Record> terrain;
  std::vector<Record> entities;
  for (Record& record : object.records)
    (record.of_entities() ? entities : terrain).push_back(std::move(record));
  loaded.stored.terrain_bytes = UnpackedBytesOf(terrain);
  loaded.stored.entity_bytes = UnpackedBytesOf(entities);
  loaded.stored.terrain = std::make_shared<const std::vector<Record>>(std::move(terrain));
  loaded.stored.entity_records = std::make_shared<const std::vector<Record>>(std::move(entities));
  return loaded;
}

LoadedColumn LoadedColumn::Generated(const Schema& schema, Holder<ChunkStore> column) {
  column.Ensure(schema.types().entity_chunk);
  LoadedColumn loaded{std::move(column)};
  loaded.stored.terrain_bytes = UnpackedSize(loaded.terrain.Encode());
  loaded.entities = TakeEntities(loaded.terrain);
  loaded.generated = Shared(loaded.terrain);
  return loaded;
}

absl::StatusOr<TerrainPatch> PatchTerrain(const StoredColumn& stored, const detail::AnyHolder& now,
                                          const std::vector<int32_t>& sections) {
  const std::vector<int32_t> unchanged = stored.UnchangedSections(sections);
  Document column = now.Encode();
  for (const auto& [y, section] : SectionsOf(column)) {
    if (std::ranges::binary_search(unchanged, y))
      *section = Value();  // as if it had been split off
  }
  WK_ASSIGN_OR_RETURN(const RecordDocuments documents,
                      SplitObject(ObjectKind::kColumn, std::move(column)));
  std::map<RecordId, const Record*> old;
  std::vector<Record> after;
  for (size_t i = 0; stored.terrain && i < stored.terrain->size(); ++i) {
    const Record& record = (*stored.terrain)[i];
    if (OfCells(record.id) && std::ranges::binary_search(unchanged, record.id.section)) {
      after.push_back(record);
    } else {
      old.emplace(record.id, &record);
    }
  }
  TerrainPatch result;
  result.bytes = UnpackedBytesOf(after);
  for (const auto& [id, document] : documents) {
    // A list that cannot be read is saved with a new column, and never changes.
    const bool of_entities = id.kind == RecordKind::kEntities;
    if (of_entities && stored.terrain) continue;
    result.bytes += UnpackedSize(document);
    const auto was = old.extract(id);
    if (was && ((OfCells(id) && !std::ranges::binary_search(sections, id.section)) ||
                Holds(*was.mapped(), document))) {
      after.push_back(*was.mapped());
      continue;
    }
    WK_ASSIGN_OR_RETURN(result.patch.put.emplace_back(), PackRecord(id, document));
    if (!of_entities) after.push_back(result.patch.put.back());
  }
  for (const auto& [id, record] : old) result.patch.remove.push_back(id);
  std::ranges::sort(after, {}, &Record::id);
  result.after = std::make_shared<const std::vector<Record>>(std::move(after));
  return result;
}

}  // namespace worldkeep
