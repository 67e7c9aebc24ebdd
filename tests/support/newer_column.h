// A column as game version 0.7 saves it, written out by hand.
#pragma once

#include "worldkeep/codecs/document.h"

namespace worldkeep {

// Ten sections of air in the environment "A", and no heights. The lowest has these components too.
Document NewerColumn(const Document& in_lowest = {});

}  // namespace worldkeep
