// Small valid data with something of everything.
#pragma once

#include "worldkeep/chunks/schema.h"

namespace worldkeep::fuzz {

// One section of generated terrain, and air.
Holder<ChunkStore> SmallColumn(int32_t x);
// With every type of value.
Document MixedDocument();

}  // namespace worldkeep::fuzz
