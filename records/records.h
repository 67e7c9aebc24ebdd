// An object as the records that are stored and sent. A column is many small ones, so that a save
// writes only what changed. docs/formats.md says what each kind holds.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep {

inline constexpr size_t kMaxRecordBytes = size_t{15} << 20;
// The most that the records of one object may unpack to together.
inline constexpr size_t kMaxObjectBytes = size_t{256} << 20;
// A list or a file continues in a further record once a record has this much of it, unpacked.
inline constexpr size_t kRecordPartBytes = size_t{4} << 20;

// These numbers are stored, and are those of the API.
enum class RecordKind : uint8_t {
  kLayout = 1,
  kSurface = 2,
  kEnvironment = 3,
  kComponents = 4,
  kSection = 5,
  kTicking = 6,
  kBlockEntities = 7,
  kEntities = 8,
  kDocument = 9,
  kFile = 10,
};

struct RecordId {
  RecordKind kind = RecordKind::kLayout;
  int32_t section = 0;
  uint16_t part = 0;

  bool in_section() const {
    return kind >= RecordKind::kSection && kind <= RecordKind::kBlockEntities;
  }

  // For messages: "record section 3", "record entities, part 1".
  std::string ToString() const;

  friend auto operator<=>(const RecordId&, const RecordId&) = default;
};

struct Record {
  RecordId id;
  std::string payload;

  bool of_entities() const { return id.kind == RecordKind::kEntities; }

  friend bool operator==(const Record&, const Record&) = default;
};

using RecordDocuments = std::map<RecordId, Document>;

// "section", "block_entities" and so on.
const char* NameOf(RecordKind kind);

// The records come in the order of their ids.
absl::StatusOr<std::vector<Record>> PackObject(ObjectKind kind, Content content);

// Fails unless the records are those of exactly one object of that kind.
absl::StatusOr<Content> UnpackObject(ObjectKind kind, const std::vector<Record>& records);

// Whether they are the same records, and unpack to the same documents.
bool SameContent(const std::vector<Record>& records, const std::vector<Record>& others);

}  // namespace worldkeep
