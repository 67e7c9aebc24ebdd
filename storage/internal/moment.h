// A universe at one revision. It never changes, and threads may share it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "worldkeep/storage/internal/entries.h"

namespace worldkeep {

// The live worlds and groups, by whether each is a group and by name.
using Catalog = std::map<std::pair<bool, std::string>, Owner>;

struct Moment {
  UniverseEntry universe;
  std::shared_ptr<const Catalog> catalog;
  std::unique_ptr<const Snapshot> snapshot;

  // A world that does not exist is FAILED_PRECONDITION, so that it is never taken for an absent
  // column. A group that does not exist is null.
  absl::StatusOr<const Owner*> FindOwner(bool in_world, const std::string& name) const;

  // Nothing if the object was never there. Fails if it has records and no head.
  absl::StatusOr<std::optional<Head>> ReadHead(std::string_view object_key) const;

  // `revision` is that which the head lists for it.
  absl::StatusOr<std::string> ReadRecord(std::string_view object_key, RecordId id,
                                         uint64_t revision) const;

  StoredObject Read(const Address& address) const;
};

}  // namespace worldkeep
