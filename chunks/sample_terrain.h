// Made-up terrain for the demo, the benchmarks and the tests: hills, caves, ore, lakes whose edges
// tick, trees, sheep and the odd chest. The same seed and position always give the same column.
#pragma once

#include <cstdint>

#include "worldkeep/chunks/schema.h"

namespace worldkeep {

inline constexpr int kSampleSeaLevel = 62;

Holder<ChunkStore> SampleColumn(const Schema& schema, ColumnPos position, uint64_t seed);

}  // namespace worldkeep
