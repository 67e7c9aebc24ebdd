// Moving what a column holds to another place.
#pragma once

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/codecs/document.h"
#include "worldkeep/codecs/status.h"

namespace worldkeep {

// With a sign of -1 these subtract.
BlockPos Plus(BlockPos a, BlockPos b, int sign = 1);
void Shift(Document& entity, BlockPos by, int sign);
// Gives a copied entity a new UUID, in each component that has the old one.
void RenewUuid(Document& entity);
// Earlier versions of the game have a container say where in its column it is.
void PlaceBlockEntity(Document& holder, BlockPos at);

// Fails so near the limits of coordinates that a prefab's might overflow.
absl::Status CheckWithinWorld(BlockPos at);

}  // namespace worldkeep
