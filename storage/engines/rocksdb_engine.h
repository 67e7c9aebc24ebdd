// The embedded engine.
#pragma once

#include <filesystem>
#include <memory>

#include "storage/engines/engine.h"

namespace worldkeep {

// `cache_bytes` covers cached blocks, indexes and write buffers together. On a full disk it opens
// all the same, and writes once there is room. DATA_LOSS leaves the files as they were.
absl::StatusOr<std::unique_ptr<Engine>> OpenRocksDb(const std::filesystem::path& folder,
                                                    bool create, size_t cache_bytes);

// Puts all that can be read of a database that is not open in its place, with what `repair` adds.
// Returns where it has kept the old files. A dry run makes the copy, and removes it.
absl::StatusOr<std::string> SalvageRocksDb(
    const std::filesystem::path& folder, bool dry_run,
    absl::FunctionRef<absl::StatusOr<Batch>(const EngineSnapshot&, const DamageReport&)> repair);

}  // namespace worldkeep
