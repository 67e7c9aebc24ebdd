// Makes a universe of what could be read of an engine that does not open.
#pragma once

#include <string>
#include <vector>

#include "storage/engines/engine.h"

namespace worldkeep {

struct SalvageReport {
  uint64_t revision = 0;
  std::vector<std::string> lost{};  // what is, or may be; without the objects that read as damaged
  std::vector<std::string> notes{};
  std::string kept{};  // where the old files are, within the data directory
};

// What must be added to the copy. It gets the new epoch, so no revision that a client has is of it.
absl::StatusOr<Batch> SalvageCopy(const EngineSnapshot& copy, const DamageReport& damage,
                                  uint64_t epoch, SalvageReport& report);

}  // namespace worldkeep
