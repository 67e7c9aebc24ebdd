// Draws the tiles of maps. It keeps a sketch of each state of a column that it has read, so a
// change or another moment costs only the columns that differ. Threads may share it.
#pragma once

#include <optional>
#include <semaphore>

#include "console/tiles/column_index.h"
#include "map/layers.h"

namespace worldkeep::console {

struct TileRequest {
  static constexpr int kPixels = 256;
  static constexpr int kLevels = 22;

  map::Layer layer = map::Layer::kTerrain;
  std::optional<int32_t> slice{};
  int level = 0;  // a pixel is 2^level blocks wide
  int32_t x = 0;  // these two count tiles to the right and down, with north up
  int32_t y = 0;
  Indexes::Shared index{};
  Indexes::Shared before{};  // for the layer of changes
  uint64_t known = 0;        // the edition that the caller has
};

struct Tile {
  uint64_t edition = 0;  // the same for the same picture; 0 while columns are missing
  size_t missing = 0;    // those that further requests will add
  std::string png{};     // empty if it is the known one
};

class Painter {
 public:
  Painter();

  // Reads columns for a fraction of a second at most.
  absl::StatusOr<Tile> Paint(RemoteStore& store, const TileRequest& request);

 private:
  struct Sheet;
  class Work;

  Cache<const map::Sketch> fine_{size_t{48} << 20};
  Cache<const map::Sketch> coarse_{size_t{96} << 20};
  Cache<Sheet> sheets_{size_t{64} << 20};
  Cache<const std::string> pictures_{size_t{32} << 20};
  std::counting_semaphore<> readers_;  // so that half of the cores stay free
};

}  // namespace worldkeep::console
