// From game version 0.7 on, each section has its own "Environment". The model joins them into the
// runs of the column's "EnvironmentChunk", in which a section that has none has no name.
#pragma once

#include "hytale/column/layout_note.h"

namespace worldkeep::hytale {

// A component of an unknown form stays where it is, and so do all if the column has runs already.
void JoinEnvironments(Document& column, LayoutNote& note);

void SplitEnvironments(Document& column, const LayoutNote& note);

}  // namespace worldkeep::hytale
