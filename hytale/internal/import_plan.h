// Which worlds of a save an import takes, and under which names.
#pragma once

#include <string>
#include <vector>

#include "worldkeep/hytale/import.h"

namespace worldkeep::hytale {

struct ImportPlan {
  struct World {
    const SaveWorld* source;
    WorldInfo target;
    bool is_new;
  };

  std::vector<World> worlds;
  std::string group;
  uint64_t save = 0;

  std::vector<std::string> gone_worlds;  // imported from this save, and no longer in it
};

// Refuses a world that cannot be read, or whose name another world has.
absl::StatusOr<ImportPlan> PlanImport(const Save& save, const UniverseInfo& universe,
                                      const ImportOptions& options);

}  // namespace worldkeep::hytale
