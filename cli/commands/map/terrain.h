// A column as it is seen from above, or cut at a height.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "cli/commands/map/materials.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep::cli {

struct Top {
  std::string_view material{};  // empty where there is nothing
  Rgb colour{};
  float height = 0;
};

// For one thread at a time.
class TerrainView {
 public:
  explicit TerrainView(std::optional<int32_t> slice) : slice_(slice) {}

  // By IndexInMap.
  std::array<Top, kMapCells> Of(const Holder<ChunkStore>& column);

 private:
  using Materials = std::vector<const Material*>;  // by entry; null for air

  Materials MaterialsOf(const Palette<std::string>& palette, bool fluids);

  std::optional<int32_t> slice_;
  std::map<std::pair<bool, std::string>, Material> known_;
};

}  // namespace worldkeep::cli
