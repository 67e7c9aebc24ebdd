// What storage has of a column that a World has claimed, and the records by which a later state
// differs from that. Threads may share all of these.
#pragma once

#include <memory>
#include <vector>

#include "records/record_store.h"
#include "world/objects/save_units.h"

namespace worldkeep {

struct StoredEntity {
  UnitId id;
  uint64_t rank;
  SharedHolder holder;
};

struct StoredColumn {
  using Records = std::shared_ptr<const std::vector<Record>>;

  Records terrain{};  // all records but those of entities; null while the column is absent
  // The start of the stored list. Storage may have more, which other servers have delivered.
  std::shared_ptr<const std::vector<StoredEntity>> entities =
      std::make_shared<const std::vector<StoredEntity>>();
  Records entity_records{};  // null unless known to hold exactly those entities
  size_t terrain_bytes = 0;  // unpacked, as is the next
  size_t entity_bytes = 0;

  // About what the column takes in memory once it is in the stores.
  size_t bytes() const;
  // The sections that a save can skip: they have records of their own, and are not among `changed`.
  // Both lists are sorted.
  std::vector<int32_t> UnchangedSections(const std::vector<int32_t>& changed) const;
};

// A column split into terrain and entities. Making one is too slow for the world's thread.
struct LoadedColumn {
  static absl::StatusOr<LoadedColumn> Of(const Schema& schema, StoredObject object);
  static LoadedColumn Generated(const Schema& schema, Holder<ChunkStore> column);

  Holder<ChunkStore> terrain;
  std::vector<SharedHolder> entities{};
  Revision revision{};
  StoredColumn stored{};     // without `entities`, which need their units
  SharedHolder generated{};  // the terrain again, if it is not stored
};

struct TerrainPatch {
  RecordPatch patch;
  StoredColumn::Records after;
  size_t bytes = 0;  // unpacked
};

// Of the sections, only `sections` may differ, and unchanged ones may be blank in `now`. For an
// absent column, `put` has every record.
absl::StatusOr<TerrainPatch> PatchTerrain(const StoredColumn& stored, const detail::AnyHolder& now,
                                          const std::vector<int32_t>& sections);

}  // namespace worldkeep
