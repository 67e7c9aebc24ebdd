// Looking at a column's palettes without the cost of unpacking its cells.
#pragma once

#include <functional>

#include "worldkeep/chunks/internal/stored_object.h"

namespace worldkeep::cli {

// Takes a section's holder, whose palettes have their names and no cells.
using NeedsCells = std::function<bool(const Document& section)>;

// As Unpack, with zeros for the cells that are not needed. The result is only for reading.
absl::StatusOr<Content> UnpackWithout(const StoredObject& object, const NeedsCells& needs_cells);

// The names in a section's palette of "Block" or "Fluid". Null if it has none, or it is kept as it
// came.
const Array* PaletteNames(const Document& section, const char* component);
// Fails if the column has blocks or fluids that are kept as they came, or keeps them elsewhere.
absl::Status CheckCellsReadable(Document& column);

}  // namespace worldkeep::cli
