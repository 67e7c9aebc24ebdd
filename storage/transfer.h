// Copying a whole universe from one engine to another, while nothing else uses either.
#pragma once

#include "storage/engines/engine.h"

namespace worldkeep {

enum class Occupancy : uint8_t { kEmpty, kUnfinishedCopy, kUniverse };

absl::StatusOr<Occupancy> OccupancyOf(const EngineSnapshot& snapshot);

struct TransferReport {
  uint64_t revision = 0;
  uint64_t keys = 0;
  uint64_t bytes = 0;
  uint64_t damaged = 0;  // heads and records, which are copied as they are
};

// The copy has a new epoch and no leases, like a restored universe, since the original can go on.
// It counts as a universe only once it has been read back and compared. It replaces one that is
// unfinished, and refuses anything else.
absl::StatusOr<TransferReport> Transfer(Engine& from, Engine& to);

}  // namespace worldkeep
