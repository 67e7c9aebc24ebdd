// Small valid data with something of everything.
#pragma once

#include "worldkeep/chunks/schema.h"

namespace worldkeep::fuzz {

// Generated terrain, with only the section at sea level.
Holder<ChunkStore> SmallColumn(int32_t x);
// With every type of value but Foreign.
Document MixedDocument();

}  // namespace worldkeep::fuzz
