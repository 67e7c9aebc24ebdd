// A column as it is seen from above, or cut at a height.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "map/material.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep::map {

struct Top {
  std::string_view material{};  // empty where there is nothing
  Rgb colour{};
  float height = 0;
};

// For one thread at a time.
class TerrainView {
 public:
  TerrainView(Looks looks, std::optional<int32_t> slice)
      : looks_(std::move(looks)), slice_(slice) {}

  // By IndexInMap.
  std::array<Top, kMapCells> Of(const Holder<ChunkStore>& column);

 private:
  using Materials = std::vector<const Material*>;  // by entry; null for air

  Materials MaterialsOf(const Palette<std::string>& palette, bool fluids);
  bool IsGenerated(const ChunkColumn& column, int at) const;

  Looks looks_;
  std::optional<int32_t> slice_;
  std::map<std::pair<bool, std::string>, Material> known_;
};

}  // namespace worldkeep::map
