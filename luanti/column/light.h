// Keeps the light of a column right after an edit. Luanti takes stored light as it is, and checks
// only the faces of a map block that asks for it. So the light within the column is computed here,
// and the game is asked to carry it on into the next column.
#pragma once

#include <set>
#include <vector>

#include "luanti/column/section.h"

namespace worldkeep::luanti {

// `changed` has the IndexBlockInColumn of each cell whose node or `param1` differs between `before`
// and `given`. `now` starts as `given`. Adds each section that it changes to `touched`.
void Relight(Sections& before, Sections& given, Sections& now, const std::vector<int32_t>& changed,
             std::set<int32_t>& touched);

}  // namespace worldkeep::luanti
