// An object as storage has it, and the holder that it stands for.
#pragma once

#include <vector>

#include "records/records.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

// Whether a column has parts that cannot be read. These numbers are stored.
enum class Readability : uint8_t { kUnknown = 0, kWhole = 1, kPartial = 2 };

struct StoredObject {
  Address address;
  // NOT_FOUND if absent, DATA_LOSS if damaged. The message names the object.
  absl::Status status{};
  Revision revision{};  // of its last change
  std::vector<Record> records{};
  // Neither is sent. `converted`: the records were made from the stored ones, and differ from them.
  Readability readability = Readability::kUnknown;
  bool converted = false;

  // These fail with `status`, if that is not OK.
  absl::StatusOr<Content> Unpack() const;
  absl::StatusOr<Holder<ChunkStore>> ToColumn(const Schema& schema) const;
  absl::StatusOr<Holder<EntityStore>> ToPlayer(const Schema& schema) const;
};

// Of its records, before the engine compresses them.
uint64_t BytesOf(const StoredObject& object);

}  // namespace worldkeep
