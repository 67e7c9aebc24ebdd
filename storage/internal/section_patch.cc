#include "worldkeep/storage/internal/section_patch.h"

#include <algorithm>

#include "worldkeep/chunks/internal/column_records.h"
#include "worldkeep/chunks/internal/record_documents.h"
#include "worldkeep/codecs/internal/inspect.h"
#include "worldkeep/codecs/internal/payload_size.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {
namespace {

Document With(const char* key, Value value) {
  Document document;
  document.Append(key, std::move(value));
  return document;
}

}  // namespace

std::optional<SectionPatch> SectionPatch::Of(const StoredObject& stored, const Write& write) {
  const std::optional<ColumnEdit>& edit = write.edit;
  if (!edit || !stored.status.ok() || !edit->cells.empty() || !edit->remove_entities.empty() ||
      !edit->put_entities.empty())
    return std::nullopt;
  Array sections;
  Array ys;
  for (const auto& [y, section] : edit->sections) {
    if (section.Get<Document>("Components") == nullptr ||
        !std::ranges::binary_search(stored.records, RecordId{RecordKind::kSection, y}, {},
                                    &Record::id))
      return std::nullopt;
    sections.emplace_back(section);
    ys.emplace_back(y);
  }
  Document chunk_column = With("Sections", std::move(sections));
  chunk_column.Append("SectionYs", std::move(ys));
  SectionPatch patch(stored, write);
  patch.column_ = With("Components", With("ChunkColumn", std::move(chunk_column)));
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
