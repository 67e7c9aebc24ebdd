// An object as storage has it, and the holder that it stands for.
#pragma once

#include <vector>

#include "worldkeep/chunks/internal/records.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

struct StoredObject {
  Address address;
  // NOT_FOUND if absent, DATA_LOSS if damaged. The message names the object.
  absl::Status status{};
  Revision revision{};  // of its last change
  std::vector<Record> records{};

  // These fail with `status`, if that is not OK.
  absl::StatusOr<Content> Unpack() const;
  absl::StatusOr<Holder<ChunkStore>> ToColumn(const Schema& schema) const;
  absl::StatusOr<Holder<EntityStore>> ToPlayer(const Schema& schema) const;
};

}  // namespace worldkeep
