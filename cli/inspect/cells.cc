#include "worldkeep/cli/inspect/cells.h"

#include "worldkeep/chunks/internal/column_records.h"
#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/chunks/internal/packing.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::cli {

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

const Array* PaletteNames(const Document& section, const char* component) {
  const auto* components = section.Get<Document>("Components");
  const Document* fields = components == nullptr ? nullptr : components->Get<Document>(component);
  const Document* palette =
      fields == nullptr ? nullptr : fields->Get<Document>(fmt::format("{}s", component));
  return palette == nullptr ? nullptr : palette->Get<Array>("Keys");
}

absl::Status CheckCellsReadable(Document& column) {
  if (ComponentOf(column, "ChunkColumn") == nullptr)
    return Refused("has no sections that worldkeep knows");
  for (const auto& [y, section] : SectionsOf(column)) {
    const Document* components = ComponentsOf(*section);
    for (const char* name : {"Block", "Fluid"}) {
      const Value* component = components == nullptr ? nullptr : components->Find(name);
      if (component != nullptr && !IsModelForm(name, *component))
        return Refused("section {}: component {} is kept as it came, and cannot be read", y, name);
    }
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::cli
