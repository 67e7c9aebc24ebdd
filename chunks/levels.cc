#include "worldkeep/chunks/levels.h"

#include <algorithm>

#include "chunks/cell_scan.h"
#include "util/errors.h"
#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {

absl::StatusOr<Levels> Levels::FromBytes(Bytes cells) {
  if (!cells.empty() && cells.size() != kSectionCells) {
    return Invalid("has {} levels for {} cells", cells.size(), kSectionCells);
  }
  if (LargestByte(cells.view()) > kMax) return Invalid("a level is above {}", kMax);
  Levels levels;
  levels.cells_ = std::move(cells);
  return levels;
}

Codec<Levels> Levels::MakeCodec() {
  return ConvertedCodec<Levels>(
      DefaultCodec<Bytes>(), [](const Levels& levels) { return levels.cells_; }, FromBytes);
}

void Levels::Set(int cell, uint8_t level) {
  if (Get(cell) == level) return;
  std::string& cells = cells_.Edit();
  cells.resize(kSectionCells);
  cells[cell] = static_cast<char>(std::min(level, kMax));
}

}  // namespace worldkeep
