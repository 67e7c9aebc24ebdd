#include "hytale/column/column_document.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "chunks/unread.h"
#include "hytale/column/column_height.h"
#include "hytale/column/payload_components.h"
#include "hytale/column/section_environments.h"
#include "hytale/column/section_holders.h"
#include "records/record_documents.h"
#include "util/errors.h"
#include "util/fault_point.h"
#include "util/text.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::hytale {
namespace {

const Value& AirSection() {
  static const auto* const kAir = new Value(Schema::Default().NewSection().Encode());
  return *kAir;
}

// From where the column's layout has things to where the model has them, and back.
void Gather(Document& column, LayoutNote& note) {
  GatherHolders(column, note);
  JoinEnvironments(column, note);
  for (const auto& [y, section] : SectionsOf(column)) {
    if (!section->is_null()) continue;
    *section = AirSection();
    note.sections[y].null = true;
  }
}

void Scatter(Document& column, const LayoutNote& note) {
  for (const auto& [y, section] : SectionsOf(column)) {
    if (note.Section(y).null && *section == AirSection()) *section = Value();
  }
  SplitEnvironments(column, note);
  ScatterHolders(column, note);
}

// What is in the model's form already stays so.
void ToModel(Document& column) {
  LayoutNote note;
  ReadPayloads(column, note);
  Document gathered = column;
  LayoutNote whole_note = note;
  Gather(gathered, whole_note);
  if (whole_note != note) {
    // Only if it comes back the same: leaving a part unread is better than changing it.
    Document again = gathered;
    Scatter(again, whole_note);
    if (again == column) {
      column = std::move(gathered);
      note = std::move(whole_note);
    }
  }
  note.AddTo(column);
}

// Release 1.0.0 put a block entity into the column's own list, beside the one that its section had.
void ReplaceDoubledBlockEntities(Document& column) {
  Document* own = BlockEntitiesOf(column);
  if (own == nullptr || own->empty()) return;
  for (const auto& [y, section] : SectionsOf(column)) {
    Document* components = ComponentsOf(*section);
    Value* list = components == nullptr ? nullptr : ValueAt(*components, "BlockComponent.Blocks");
    if (list == nullptr || list->As<Document>() == nullptr) continue;
    for (Field& each : list->As<Document>()->fields()) {
      const std::optional<uint16_t> cell = ParseInteger<uint16_t>(each.key);
      const std::string key = std::to_string(int64_t{y} * kSectionCells + cell.value_or(0));
      if (!cell || own->Find(key) == nullptr) continue;
      each.value = *own->Find(key);
      own->Remove(key);
    }
  }
  if (own->empty()) ComponentsOf(column)->Remove("BlockComponentChunk");
}

absl::Status FromModel(Document& column) {
  WK_ASSIGN_OR_RETURN(const LayoutNote note, LayoutNote::Of(column));
  column.Remove(kNoteKey);
  Scatter(column, note);
  return WritePayloads(column, note);
}

absl::Status ToSaveForm(Document& column) {
  WK_RETURN_IF_ERROR(CheckSectionsFit(column));
  FitSections(column);
  return FromModel(column);
}

absl::StatusOr<Document> FromSaveForm(Document column) {
  if (ListsSectionYs(column))
    return Invalid("ChunkColumn: has the key SectionYs, which worldkeep reserves");
  if (column.Find(kNoteKey) != nullptr)
    return Invalid("has the key {}, which worldkeep reserves", kNoteKey);
  if (HasModelForms(column)) return Invalid("a component has keys that worldkeep reserves");
  ToModel(column);
  return column;
}

// A column of that one section, in the model's form.
absl::StatusOr<Document> ColumnOfSection(const Document& section) {
  return FromSaveForm(
      Document{{"Components", Document{{"ChunkColumn", Document{{"Sections", Array{section}}}}}}});
}

// The section's place in the column, which is added if it is missing.
absl::StatusOr<Value*> PlaceFor(Document& column, int32_t y) {
  std::vector<SectionSlot> slots = SectionsOf(column);
  const auto at = std::ranges::lower_bound(slots, y, {}, &SectionSlot::y);
  if (at != slots.end() && at->y == y) return at->holder;
  if (slots.empty()) return FailedPrecondition("the column has no sections; put all of it");
  KeepSections(column, [](int32_t) { return true; });
  Document& chunk_column = *ComponentOf(column, "ChunkColumn");
  Array& ys = *chunk_column.Get<Array>("SectionYs");
  Array& holders = *chunk_column.Get<Array>("Sections");
  ys.emplace(ys.begin() + (at - slots.begin()), y);
  return &*holders.emplace(holders.begin() + (at - slots.begin()));
}

}  // namespace

absl::StatusOr<Document> ColumnFromBson(std::string_view bson) {
  WK_ASSIGN_OR_RETURN(Document column, FromBson(bson));
  return FromSaveForm(std::move(column));
}

absl::StatusOr<std::string> ColumnToBson(Document column) {
  FaultPoint("export-column", &column);
  WK_RETURN_IF_ERROR(ToSaveForm(column));
  return ToBson(column);
}

absl::StatusOr<std::string> PiecesToBson(Document column, const std::optional<ColumnPieces>& pieces,
                                         Heights heights) {
  WK_ASSIGN_OR_RETURN(const LayoutNote note, LayoutNote::Of(column));
  ColumnPieces in_save = pieces.value_or(ColumnPieces());
  std::set<std::string>& components = in_save.components;
  const bool all_sections =
      !pieces || (note.holders_in_sections && components.contains("EntityChunk")) ||
      (note.environments_in_sections && components.contains("EnvironmentChunk"));
  if (note.holders_in_sections) in_save.sections.merge(in_save.block_entities);
  if (all_sections || !in_save.sections.empty()) components.insert("ChunkColumn");
  if (components.contains("BlockChunk")) components.insert("HeightmapColumn");
  const auto wanted = [&](int32_t y) {
    return heights.Contains(y) && (all_sections || in_save.sections.contains(y));
  };

  KeepSections(column, wanted);
  if (Document* block_entities = BlockEntitiesOf(column);
      pieces && block_entities != nullptr && !note.holders_in_sections &&
      !components.contains("BlockComponentChunk"))
    *block_entities = {};
  WK_RETURN_IF_ERROR(ToSaveForm(column));
  for (const auto& [y, section] : SectionsOf(column)) {
    if (!wanted(y)) *section = Value();
  }
  if (Document* all = ComponentsOf(column); all != nullptr && pieces) {
    std::erase_if(all->fields(), [&](const Field& each) { return !components.contains(each.key); });
  }
  return ToBson(column);
}

absl::StatusOr<Document> WithSections(Document column, const std::map<int32_t, Document>& sections,
                                      bool& with_holders) {
  WK_ASSIGN_OR_RETURN(const LayoutNote note, LayoutNote::Of(column));
  // A section of the column's own layout is put in as the game has it. Of any other, the cells are.
  std::map<int32_t, const Document*> in_layout;
  for (const auto& [y, section] : sections) {
    absl::StatusOr<Document> alone = ColumnOfSection(section);
    WK_RETURN_IF_ERROR(At(fmt::format("section {}", y), alone.status()));
    WK_ASSIGN_OR_RETURN(const LayoutNote own, LayoutNote::Of(*alone));
    if (note.holders_in_sections && own.stamped_blocks == note.stamped_blocks) {
      in_layout.emplace(y, &section);
      continue;
    }
    if ((EntitiesOf(*alone) != nullptr && !EntitiesOf(*alone)->empty()) ||
        (BlockEntitiesOf(*alone) != nullptr && !BlockEntitiesOf(*alone)->empty()) ||
        ComponentOf(*alone, "EnvironmentChunk") != nullptr)
      return FailedPrecondition(
          "section {}: is of another version of the game than its column; put the whole column", y);
    WK_ASSIGN_OR_RETURN(Value * place, PlaceFor(column, y));
    *place = std::move(*SectionsOf(*alone).front().holder);
  }
  with_holders = !in_layout.empty();
  if (!with_holders) return column;
  WK_RETURN_IF_ERROR(FromModel(column));
  for (const auto& [y, section] : in_layout) {
    WK_ASSIGN_OR_RETURN(Value * place, PlaceFor(column, y));
    *place = *section;
  }
  ToModel(column);
  return column;
}

bool HasLayoutNote(const Document& column) { return column.Find(kNoteKey) != nullptr; }

absl::Status CheckLayoutNote(const Document& column) { return LayoutNote::Of(column).status(); }

bool ConvertKeptParts(Document& column) {
  const size_t unread = UnreadPartsOf(column).size();
  if (unread == 0) return false;
  Document converted = column;
  if (HasLayoutNote(converted) && !FromModel(converted).ok()) return false;
  ReplaceDoubledBlockEntities(converted);
  ToModel(converted);
  if (UnreadPartsOf(converted).size() >= unread) return false;
  column = std::move(converted);
  return true;
}

void ConvertStored(StoredObject& column) {
  const absl::StatusOr<std::vector<UnreadPart>> unread = UnreadPartsOf(column.records);
  if (!unread.ok()) return;
  column.readability = unread->empty() ? Readability::kWhole : Readability::kPartial;
  if (unread->empty()) return;
  absl::StatusOr<Content> content = UnpackObject(ObjectKind::kColumn, column.records);
  if (!content.ok() || !ConvertKeptParts(std::get<Document>(*content))) return;
  const bool whole = UnreadPartsOf(std::get<Document>(*content)).empty();
  absl::StatusOr<std::vector<Record>> records =
      PackObject(ObjectKind::kColumn, *std::move(content));
  if (!records.ok()) return;
  column.records = *std::move(records);
  column.converted = true;
  if (whole) column.readability = Readability::kWhole;
}

}  // namespace worldkeep::hytale
