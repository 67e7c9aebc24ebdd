// Makes what a tool has written into a column that Luanti could have written. docs/luanti.md has
// the rules. An absent column is an empty document.
#pragma once

#include "absl/functional/function_ref.h"
#include "luanti/column/section.h"

namespace worldkeep::luanti {

// Fails on a change to what was never generated, and on what Luanti cannot hold.
absl::Status SettleEdit(ColumnPos position, Document before, Document& column);

// For a column that is put back whole with the rest of an area: has the game check the light where
// it no longer fits that of the columns around the area. `stored` gives the world as it is.
absl::Status MarkSeams(ColumnPos position, Area area, absl::FunctionRef<Document(ColumnPos)> stored,
                       Document& column);

}  // namespace worldkeep::luanti
