// Looking at a column's palettes without the cost of unpacking its cells.
#pragma once

#include <functional>

#include "records/stored_object.h"

namespace worldkeep {

// Takes a section's holder, whose palettes have their names and no cells.
using NeedsCells = std::function<bool(const Document& section)>;

// As Unpack, with zeros for the cells that are not needed. The result is only for reading.
absl::StatusOr<Content> UnpackWithout(const StoredObject& object, const NeedsCells& needs_cells);

}  // namespace worldkeep
