#include "records/record_documents.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "codecs/inspect.h"
#include "records/column_records.h"
#include "records/packing.h"
#include "util/errors.h"
#include "util/working_memory.h"

namespace worldkeep {

namespace {

constexpr RecordId kWholeDocument{RecordKind::kDocument};

absl::Status CheckObjectSize(size_t bytes) {
  if (bytes <= kMaxObjectBytes) return absl::OkStatus();
  return Invalid("larger than the limit of {} MiB unpacked for an object", kMaxObjectBytes >> 20);
}

absl::Status CheckRecordSize(const Record& record) {
  if (record.payload.size() <= kMaxRecordBytes) return absl::OkStatus();
  return Invalid("{}: larger than the limit of {} MiB packed for a record", record.id.ToString(),
                 kMaxRecordBytes >> 20);
}

RecordDocuments SplitFile(std::string_view file) {
  RecordDocuments parts;
  RecordId id{RecordKind::kFile};
  do {
    const std::string_view part = file.substr(0, kRecordPartBytes);
    parts[id] = {{"Bytes", Bytes(std::string(part))}};
    file.remove_prefix(part.size());
    ++id.part;
  } while (!file.empty());
  return parts;
}

absl::StatusOr<Content> JoinFile(const RecordDocuments& parts) {
  std::string file;
  RecordId expected{RecordKind::kFile};
  for (const auto& [id, part] : parts) {
    const auto* bytes = part.Get<Bytes>("Bytes");
    if (id != expected || bytes == nullptr) {
      return Invalid("{}: is not the next part of a file", id.ToString());
    }
    file += bytes->view();
    ++expected.part;
  }
  return Bytes(std::move(file));
}

}  // namespace

absl::StatusOr<RecordDocuments> SplitObject(ObjectKind kind, Content content) {
  if (const auto* file = std::get_if<Bytes>(&content)) {
    if (!IsResource(kind)) return Invalid("only a resource can be a file");
    WK_RETURN_IF_ERROR(CheckObjectSize(file->size()));
    return SplitFile(file->view());
  }
  auto& document = std::get<Document>(content);
  WK_RETURN_IF_ERROR(CheckDocument(document));
  WK_RETURN_IF_ERROR(CheckObjectSize(UnpackedSize(document)));
  if (kind == ObjectKind::kColumn) return SplitColumn(std::move(document));
  RecordDocuments whole;
  whole[kWholeDocument] = std::move(document);
  return whole;
}

absl::StatusOr<Content> JoinObject(ObjectKind kind, RecordDocuments documents) {
  if (kind == ObjectKind::kColumn) return JoinColumn(std::move(documents));
  if (documents.size() == 1 && documents.contains(kWholeDocument)) {
    return std::move(documents.begin()->second);
  }
  if (!IsResource(kind) || documents.empty()) return Invalid("expected one document record");
  return JoinFile(documents);
}

absl::StatusOr<Record> PackRecord(RecordId id, const Document& document) {
  absl::StatusOr<std::string> payload = ToCapnp(document, VoxelPacker());
  if (!payload.ok()) return At(id.ToString(), payload.status());
  Record record{id, *std::move(payload)};
  WK_RETURN_IF_ERROR(CheckRecordSize(record));
  return record;
}

absl::StatusOr<RecordDocuments> UnpackRecords(const std::vector<Record>& records) {
  constexpr size_t kOrdinaryBytes = size_t{2} << 20;
  constexpr size_t kCopies = 3;  // packed, unpacked, and in the form that is made of it
  RecordDocuments documents;
  size_t bytes = 0;
  // Sizing all records beforehand takes time, so it waits until the object proves large.
  const auto count = [&](size_t size) {
    if (bytes <= kOrdinaryBytes && bytes + size > kOrdinaryBytes)
      NeedMemory(kCopies * std::min(UnpackedBytesOf(records), kMaxObjectBytes));
    bytes += size;
  };
  for (const Record& record : records) {
    WK_RETURN_IF_ERROR(CheckRecordSize(record));
    absl::StatusOr<Document> document = FromCapnp(record.payload, VoxelPacker(), count);
    if (!document.ok()) return At(record.id.ToString(), document.status());
    WK_RETURN_IF_ERROR(CheckObjectSize(bytes));
    if (!documents.emplace(record.id, *std::move(document)).second) {
      return Invalid("{}: is given twice", record.id.ToString());
    }
  }
  NeedMemory(kCopies * bytes);
  return documents;
}

size_t UnpackedBytesOf(const std::vector<Record>& records) {
  size_t bytes = 0;
  for (const Record& record : records) bytes += UnpackedSizeOf(record.payload).value_or(0);
  return bytes;
}

absl::StatusOr<std::vector<Record>> PackEntities(Array entities) {
  std::vector<Record> records;
  for (const auto& [id, document] : SplitEntities(std::move(entities))) {
    WK_ASSIGN_OR_RETURN(records.emplace_back(), PackRecord(id, document));
  }
  return records;
}

absl::StatusOr<Array> UnpackEntities(const std::vector<Record>& column) {
  std::vector<Record> records;
  std::ranges::copy_if(column, std::back_inserter(records), &Record::of_entities);
  WK_ASSIGN_OR_RETURN(RecordDocuments documents, UnpackRecords(records));
  Array entities;
  for (auto& [id, document] : documents) {
    for (Field& field : document.fields()) entities.push_back(std::move(field.value));
  }
  return entities;
}

Document ColumnWith(Array entities) {
  Document column;
  *EnsureEntities(column) = std::move(entities);
  return column;
}

absl::StatusOr<Document> UnpackOutline(const std::vector<Record>& column) {
  RecordDocuments documents;
  for (const auto& [id, payload] : column) {
    if (id.kind == RecordKind::kTicking) continue;
    WK_ASSIGN_OR_RETURN(documents[id], AsStored(FromCapnp(payload, OutlinePacker())));
  }
  return AsStored(JoinColumn(std::move(documents)));
}

absl::Status AsStored(const absl::Status& unpacked) {
  return unpacked.ok() || absl::IsUnimplemented(unpacked) ? unpacked
                                                          : DataLoss("{}", MessageOf(unpacked));
}

absl::StatusOr<std::vector<UnreadPart>> UnreadPartsOf(const std::vector<Record>& column,
                                                      Contents wanted) {
  WK_ASSIGN_OR_RETURN(Document outline, UnpackOutline(column));
  return UnreadPartsOf(outline, wanted);
}

}  // namespace worldkeep
