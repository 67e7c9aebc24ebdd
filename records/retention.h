// Thinning a series of backups or restore points.
#pragma once

#include <cstddef>
#include <vector>

#include "util/wall_time.h"

namespace worldkeep {

// The newest, and the last of each of the latest hours, days, weeks and months that have any, in
// UTC. Nothing is dropped for its age, so the present time does not matter.
struct Retention {
  size_t last = 1;
  size_t hourly = 24;
  size_t daily = 7;
  size_t weekly = 8;
  size_t monthly = 12;

  // Takes the dates in the order in which they were made, whatever the clock said.
  std::vector<bool> Keeps(const std::vector<WallTime>& dates) const;
};

}  // namespace worldkeep
