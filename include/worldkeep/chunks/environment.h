// The environment (biome) of every cell of a column, as vertical runs. Many threads may read it, or
// one may change it. `map_cell` is always an IndexInMap.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// "EnvironmentChunk".
class EnvironmentChunk {
 public:
  struct Name {
    int32_t id = 0;
    std::string name;
  };

  // Run k has ids[k] and reaches up to and including tops[k]. The first is open downwards, and the
  // last, which has no top, upwards.
  struct Runs {
    std::vector<int32_t> tops;
    std::vector<int32_t> ids;
  };

  struct Layout {
    // Real saves use ids that are not listed here.
    std::vector<Name> names;
    // For each map cell, as little-endian int32: the number of tops, the tops, the ids.
    Bytes runs;
  };

  // Every cell has id 0, which has no name.
  EnvironmentChunk();

  static absl::StatusOr<EnvironmentChunk> FromLayout(Layout layout);
  static Codec<EnvironmentChunk> MakeCodec();

  // Empty if the cell's id has no name. Valid until the environments change.
  std::string_view Get(int map_cell, int32_t y) const;
  // From min_y to max_y, both included. INT32_MIN and INT32_MAX leave an end open.
  void Set(int map_cell, int32_t min_y, int32_t max_y, std::string_view name);

  Runs RunsAt(int map_cell) const;
  const Layout& layout() const { return layout_; }

 private:
  int32_t IdFor(std::string_view name);

  Layout layout_;
  std::vector<uint32_t> starts_;  // of each map cell's runs, and the end, in bytes
};

}  // namespace worldkeep
