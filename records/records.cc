#include "records/records.h"

#include <algorithm>
#include <array>

#include "records/packing.h"
#include "records/record_documents.h"
#include "util/errors.h"

namespace worldkeep {

const char* NameOf(RecordKind kind) {
  constexpr std::array kNames = {"unknown",    "layout",   "surface", "environment",
                                 "components", "section",  "ticking", "block_entities",
                                 "entities",   "document", "file"};
  const auto index = static_cast<size_t>(kind);
  return kNames[index < kNames.size() ? index : 0];
}

std::string RecordId::ToString() const {
  std::string text = fmt::format("record {}", NameOf(kind));
  if (kind == RecordKind::kSection) text += fmt::format(" {}", section);
  if (kind == RecordKind::kTicking || kind == RecordKind::kBlockEntities) {
    text += fmt::format(" of section {}", section);
  }
  return part == 0 ? text : fmt::format("{}, part {}", text, part);
}

absl::StatusOr<std::vector<Record>> PackObject(ObjectKind kind, Content content) {
  WK_ASSIGN_OR_RETURN(const RecordDocuments documents, SplitObject(kind, std::move(content)));
  std::vector<Record> records;
  for (const auto& [id, document] : documents) {
    WK_ASSIGN_OR_RETURN(records.emplace_back(), PackRecord(id, document));
  }
  return records;
}

absl::StatusOr<Content> UnpackObject(ObjectKind kind, const std::vector<Record>& records) {
  WK_ASSIGN_OR_RETURN(RecordDocuments documents, UnpackRecords(records));
  return JoinObject(kind, std::move(documents));
}

bool SameContent(const std::vector<Record>& records, const std::vector<Record>& others) {
  return std::ranges::equal(records, others, [](const Record& a, const Record& b) {
    return a.id == b.id && SamePayloads(a.payload, b.payload);
  });
}

}  // namespace worldkeep
