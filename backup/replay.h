// Giving a new universe the restore points and snapshots of a backup.
#pragma once

#include <string>

#include "backup/backup.h"

namespace worldkeep::backup {

// Whether any is older than the backup's own revision.
bool HasEarlierPoints(const Manifest& manifest);

// Takes the store through each of those, and then to that revision. What is damaged stays as the
// step before had it. It can be run again after a kill.
absl::Status ReplayEarlierPoints(RecordStore& store, const Packs& packs, const Manifest& manifest,
                                 const std::string& author, const Progress& progress);

// For a store that is as the backup's own revision: makes the points that are of that.
absl::Status MakeLatestPoints(RecordStore& store, const Manifest& manifest);

}  // namespace worldkeep::backup
