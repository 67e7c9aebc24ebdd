#include "records/partial_unpack.h"

#include "records/column_records.h"
#include "records/packing.h"

namespace worldkeep {

absl::StatusOr<Content> UnpackWithout(const StoredObject& object, const NeedsCells& needs_cells) {
  if (!object.status.ok() || object.address.kind != ObjectKind::kColumn) return object.Unpack();
  RecordDocuments documents;
  for (const auto& [id, payload] : object.records) {
    const bool skips = id.kind == RecordKind::kSection || id.kind == RecordKind::kEnvironment ||
                       (id.kind == RecordKind::kSurface && !needs_cells);
    absl::StatusOr<Document> document =
        skips ? FromCapnp(payload, SkippingPacker()) : FromCapnp(payload, VoxelPacker());
    if (document.ok() && id.kind == RecordKind::kSection && needs_cells && needs_cells(*document))
      document = FromCapnp(payload, VoxelPacker());
    if (!document.ok()) return object.Unpack();  // for its message
    documents[id] = *std::move(document);
  }
  absl::StatusOr<Document> column = JoinColumn(std::move(documents));
  return column.ok() ? Content(*std::move(column)) : object.Unpack();
}

}  // namespace worldkeep
