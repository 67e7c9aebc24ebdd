// The bytes that other layouts take for the same columns.
#pragma once

#include "bench/regions.h"

namespace worldkeep::bench {

// With the options that Hytale's first RocksDB provider is documented to have.
absl::StatusOr<uint64_t> HytaleRocksDbBytes(const std::vector<Region>& regions);
// One zstd stream of level 6 for each region, as the Linear format has.
absl::StatusOr<uint64_t> RegionStreamBytes(const std::vector<Region>& regions);

}  // namespace worldkeep::bench
