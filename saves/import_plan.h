// Which worlds of a save an import takes, and under which names.
#pragma once

#include <string>
#include <vector>

#include "saves/import.h"

namespace worldkeep::saves {

struct ImportPlan {
  struct World {
    const SaveWorld* source;
    WorldInfo target;
    bool is_new;
    bool was_reset = false;       // it is new, and takes the place of the one of its name
    bool takes_identity = false;  // it was begun in worldkeep, and is known by its save from now on
  };

  std::vector<World> worlds;
  std::string group;
  uint64_t save = 0;

  std::vector<std::string> gone_worlds;  // imported from this save, and no longer in it
  std::vector<std::string> left_out;     // worlds, each with its cause
  uint64_t place = 0;                    // as in RestorePoint
};

// The world that was imported from that one. Null if there is none.
const WorldInfo* ImportedFrom(const SaveWorld& source, const UniverseInfo& universe);

// Those that were imported from it, the main one first; and then those that it has lost, but for
// instances.
std::vector<const WorldInfo*> WorldsOfSave(const Save& save, const UniverseInfo& universe);

// Refuses a world that cannot be read, or whose name another world has, unless that is a mirror's.
absl::StatusOr<ImportPlan> PlanImport(const Save& save, RecordStore& store,
                                      const ImportOptions& options);

}  // namespace worldkeep::saves
