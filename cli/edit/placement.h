// Between a world's coordinates and a prefab's.
#pragma once

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/document.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep::cli {

// With a sign of -1 these subtract.
BlockPos Plus(BlockPos a, BlockPos b, int sign = 1);
void Shift(Document& entity, BlockPos by, int sign);

// Fails so near the limits of coordinates that a prefab's might overflow.
absl::Status CheckWithinWorld(BlockPos at);

}  // namespace worldkeep::cli
