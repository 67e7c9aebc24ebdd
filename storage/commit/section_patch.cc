#include "storage/commit/section_patch.h"

#include <algorithm>
#include <ranges>

#include "chunks/column_access.h"
#include "chunks/section_change.h"
#include "chunks/unread.h"
#include "codecs/inspect.h"
#include "records/column_records.h"
#include "records/packing.h"
#include "records/record_documents.h"
#include "util/text.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {
namespace {

Document With(const char* key, Value value) {
  Document document;
  document.Append(key, std::move(value));
  return document;
}

// An empty document if there is no such record.
absl::StatusOr<Document> Unpacked(const StoredObject& stored, RecordId id) {
  const auto record = std::ranges::find(stored.records, id, &Record::id);
  if (record == stored.records.end()) return Document();
  return FromCapnp(record->payload, VoxelPacker());
}

template <class T>
absl::StatusOr<T> DecodeComponent(const Document* components, ComponentType<ChunkStore, T> type) {
  const Value* stored = components == nullptr ? nullptr : components->Find(type.name());
  if (stored == nullptr) return absl::NotFoundError("");
  return Codec<T>(*type.definition().codec).Decode(*stored);
}

// Follows a change above a height in the same section. Any other may need the whole column.
bool FollowHeight(const Palette<std::string>& blocks, int32_t y, uint16_t cell, int16_t& height) {
  if (height >> 5 != y) return false;
  const auto block_at = [&](int level) -> const std::string& {
    return blocks.Get(level * kMapCells + cell % kMapCells);
  };
  const int level = YFromBlockInColumn(cell);
  if (level <= (height & 31) || block_at(height & 31) == kEmpty) return false;
  if (Schema::Default().IsOpaque(block_at(level)))
    height = static_cast<int16_t>(y * kSectionSize + level);
  return true;
}

// `surface` is read when it is first needed, and gets the new heights.
absl::StatusOr<bool> ChangesOnlyItself(const StoredObject& stored, int32_t y,
                                       const Document& section, Holder<ChunkStore>& surface,
                                       std::set<int32_t>& shaded) {
  const Schema::BuiltIns& types = Schema::Default().types();
  WK_ASSIGN_OR_RETURN(Document old, Unpacked(stored, {RecordKind::kSection, y}));
  WK_ASSIGN_OR_RETURN(const BlockSection before, DecodeComponent(ComponentsOf(old), types.block));
  WK_ASSIGN_OR_RETURN(const BlockSection after,
                      DecodeComponent(section.Get<Document>("Components"), types.block));
  const std::vector<uint16_t> cells = ChangedCells(before.blocks, after.blocks);
  if (cells.empty()) return true;
  if (surface.Get<BlockChunk>() == nullptr) {
    WK_ASSIGN_OR_RETURN(Document maps, Unpacked(stored, {RecordKind::kSurface}));
    WK_ASSIGN_OR_RETURN(surface, Holder<ChunkStore>::Decode(Schema::Default().chunks(),
                                                            With("Components", std::move(maps))));
  }
  auto* maps = surface.Get<BlockChunk>();
  if (maps == nullptr) return false;
  for (const uint16_t cell : std::views::reverse(cells)) {
    int16_t& height = maps->heights[cell % kMapCells];
    const int16_t old = height;
    if (y * kSectionSize + YFromBlockInColumn(cell) < old) continue;
    if (!FollowHeight(after.blocks, y, cell, height)) return false;
    if (height != old) shaded.insert(y);
  }
  WK_ASSIGN_OR_RETURN(const Document block_entities,
                      Unpacked(stored, {RecordKind::kBlockEntities, y}));
  const auto has_block_entity = [&](const Field& each) {
    return std::ranges::binary_search(
        cells, ParseInteger<int32_t>(each.key).value_or(0) & (kSectionCells - 1));
  };
  return !std::ranges::binary_search(stored.records, RecordId{RecordKind::kBlockEntities, y, 1}, {},
                                     &Record::id) &&
         std::ranges::none_of(block_entities.fields(), has_block_entity);
}

}  // namespace

std::optional<SectionPatch> SectionPatch::Of(const StoredObject& stored, const Write& write) {
  const std::optional<ColumnEdit>& edit = write.edit;
  if (!edit || write.rewrite || !stored.status.ok() || stored.readability != Readability::kWhole ||
      !edit->cells.empty() || !edit->remove_entities.empty() || !edit->put_entities.empty())
    return std::nullopt;
  SectionPatch patch(stored, write);
  Array sections;
  Array ys;
  for (const auto& [y, section] : edit->sections) {
    if (section.Get<Document>("Components") == nullptr ||
        !std::ranges::binary_search(stored.records, RecordId{RecordKind::kSection, y}, {},
                                    &Record::id) ||
        !ChangesOnlyItself(stored, y, section, patch.surface_, patch.shaded_).value_or(false))
      return std::nullopt;
    sections.emplace_back(section);
    ys.emplace_back(y);
  }
  // The light of the sections between them may change too.
  if (!patch.shaded_.empty() && edit->sections.size() > 1) return std::nullopt;
  Document chunk_column = With("Sections", std::move(sections));
  chunk_column.Append("SectionYs", std::move(ys));
  Document column = With("Components", With("ChunkColumn", std::move(chunk_column)));
  if (!UnreadPartsOf(column).empty()) return std::nullopt;
  patch.column_ = std::move(column);
  return patch;
}

absl::StatusOr<std::optional<std::vector<Record>>> SectionPatch::Apply() {
  const RecordDocuments documents = SplitColumn(std::get<Document>(std::move(column_)));
  size_t added = 0;
  for (const auto& [id, document] : documents)
    added += id.in_section() ? UnpackedSize(document) : 0;
  std::vector<Record> records;
  records.reserve(stored_->records.size() + documents.size());
  size_t removed = 0;
  for (const Record& record : stored_->records) {
    const RecordId id = record.id;
    if (id.kind == RecordKind::kSurface && !shaded_.empty()) {
      Document encoded = surface_.Encode();
      WK_ASSIGN_OR_RETURN(records.emplace_back(), PackRecord(id, *ComponentsOf(encoded)));
      continue;
    }
    if ((id.kind != RecordKind::kSection && id.kind != RecordKind::kTicking) ||
        !write_->edit->sections.contains(id.section)) {
      records.push_back(record);
      continue;
    }
    if (id.kind == RecordKind::kSection && !documents.contains(id)) return std::nullopt;
    removed += UnpackedSizeOf(record.payload).value_or(0);
  }
  size_t bytes = added;
  for (size_t i = 0; added > removed && i < records.size(); ++i) {
    WK_ASSIGN_OR_RETURN(const size_t size, AsStored(UnpackedSizeOf(records[i].payload)));
    bytes += size;
  }
  if (bytes > kMaxObjectBytes) return std::nullopt;
  for (const auto& [id, document] : documents) {
    if (!id.in_section()) continue;
    const auto given = std::ranges::find(write_->records, id, &Record::id);
    const bool usable = given != write_->records.end() && given->payload.size() <= kMaxRecordBytes;
    WK_ASSIGN_OR_RETURN(records.emplace_back(), usable ? *given : PackRecord(id, document));
  }
  std::ranges::sort(records, {}, &Record::id);
  return records;
}

}  // namespace worldkeep
