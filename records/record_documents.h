// The two steps between an object and its records, for those who need only some of the records
// packed or unpacked.
#pragma once

#include "chunks/unread.h"
#include "records/records.h"

namespace worldkeep {

absl::StatusOr<RecordDocuments> SplitObject(ObjectKind kind, Content content);
absl::StatusOr<Content> JoinObject(ObjectKind kind, RecordDocuments documents);

absl::StatusOr<Record> PackRecord(RecordId id, const Document& document);
absl::StatusOr<RecordDocuments> UnpackRecords(const std::vector<Record>& records);

// Without unpacking them. One that is malformed counts for nothing.
size_t UnpackedBytesOf(const std::vector<Record>& records);

// A column's entity records. UnpackEntities skips records of other kinds.
absl::StatusOr<std::vector<Record>> PackEntities(Array entities);
absl::StatusOr<Array> UnpackEntities(const std::vector<Record>& column);
// A column of nothing but these entities.
Document ColumnWith(Array entities);

// A stored column without its cells, maps and runs. It shows what components there are, and cannot
// be decoded.
absl::StatusOr<Document> UnpackOutline(const std::vector<Record>& column);

// What was stored and does not unpack is damaged, unless a later release wrote it.
absl::Status AsStored(const absl::Status& unpacked);
template <class T>
absl::StatusOr<T> AsStored(absl::StatusOr<T> unpacked) {
  if (unpacked.ok()) return unpacked;
  return AsStored(unpacked.status());
}

// As for its document, without unpacking any cells.
absl::StatusOr<std::vector<UnreadPart>> UnreadPartsOf(const std::vector<Record>& column,
                                                      Contents wanted = kAnyContents);

}  // namespace worldkeep
