// The embedded engine.
#pragma once

#include <filesystem>
#include <memory>

#include "worldkeep/storage/engines/engine.h"

namespace worldkeep {

// `cache_bytes` covers cached blocks, indexes and write buffers together.
absl::StatusOr<std::unique_ptr<Engine>> OpenRocksDb(const std::filesystem::path& folder,
                                                    bool create, size_t cache_bytes);

}  // namespace worldkeep
