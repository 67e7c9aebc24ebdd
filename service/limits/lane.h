// The kinds of work that calls do. None queues behind another.
#pragma once

#include <cstdint>

namespace worldkeep {

enum class Lane : uint8_t {
  kRead,
  kBulkRead,  // for tools and backups
  kWrite,
  kHeartbeat,
  kMaintenance,  // one step takes as long as the data is large
};

}  // namespace worldkeep
