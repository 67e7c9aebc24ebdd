// Which backups a prune keeps.
#pragma once

#include <cstddef>

namespace worldkeep::backup {

// The newest backups, and the newest of each of the latest hours, days and weeks that have any, in
// UTC. The backups of one world alone are counted apart.
struct Retention {
  size_t last = 1;
  size_t hourly = 24;
  size_t daily = 7;
  size_t weekly = 8;
};

}  // namespace worldkeep::backup
