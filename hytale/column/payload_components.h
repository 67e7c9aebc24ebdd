// The components that have a binary payload, between Hytale's form and the model's. Our fields take
// the place of "Data"; any others stay as they are.
#pragma once

#include "hytale/column/layout_note.h"

namespace worldkeep::hytale {

// Whether any is in the model's form.
bool HasModelForms(Document& column);

// Converts each that would come back with the same bytes, and leaves the others.
void ReadPayloads(Document& column, LayoutNote& note);

absl::Status WritePayloads(Document& column, const LayoutNote& note);

}  // namespace worldkeep::hytale
