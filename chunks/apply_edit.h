// Carries out a ColumnEdit on the document of a column.
#pragma once

#include "absl/status/statusor.h"
#include "chunks/block_change.h"
#include "worldkeep/chunks/column_edit.h"

namespace worldkeep {

absl::StatusOr<Document> ApplyEdit(Document column, ColumnPos position, const ColumnEdit& edit,
                                   Spill& spill);

}  // namespace worldkeep
