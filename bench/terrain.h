// The columns that benchmarks build their worlds of.
#pragma once

#include <string>
#include <vector>

#include "bench/benchmarks.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep::bench {

// The BSON of up to 256 columns: of the given save, or of the one called "dense" among several, or
// else generated.
absl::StatusOr<std::vector<std::string>> TerrainBson(const Options& options);

// Repeats those columns across a world. Threads may share it.
class Terrain {
 public:
  static absl::StatusOr<Terrain> Load(const Options& options, const Schema& schema);

  // Its entities stand in it, and have UUIDs of their own.
  Holder<ChunkStore> At(ColumnPos position) const;

 private:
  const Schema* schema_ = nullptr;
  std::vector<Holder<ChunkStore>> columns_;
};

inline const char* TerrainName(const Options& options) {
  return options.saves ? "columns of the given save, repeated" : "generated";
}

}  // namespace worldkeep::bench
