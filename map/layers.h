// What a column shows in each layer of a map that is made of tiles. Each sketch has a pixel for
// each block, in rows of rising z.
#pragma once

#include "map/sketch.h"
#include "map/terrain.h"
#include "records/stored_object.h"

namespace worldkeep::map {

enum class Layer : uint8_t { kTerrain, kTicking, kEntities, kBytes, kChanges };

// For all layers but that of changes. A column that cannot be read is hatched.
Sketch SketchOf(Layer layer, const StoredObject& column, TerrainView& view);

// Red where cells were emptied, green where they were filled, and amber for any other change to
// cells or block entities. A column that has come or gone is tinted.
Sketch SketchOfChanges(const StoredObject& before, const StoredObject& after,
                       const games::Traits& game);

}  // namespace worldkeep::map
