// From game version 0.6 on, entities and block entities lie in a column's sections, in the
// components "Entity" and "BlockComponent". The model has them in the column's two lists.
#pragma once

#include "hytale/column/layout_note.h"

namespace worldkeep::hytale {

// A component of an unknown form stays where it is.
void GatherHolders(Document& column, LayoutNote& note);

// An entity goes to the section where it stands, or the nearest that can take it. What no section
// can take stays in the column's lists, which the game reads too.
void ScatterHolders(Document& column, const LayoutNote& note);

}  // namespace worldkeep::hytale
