// A column's document to and from the message of the PLAIN and COMPACT encodings.
#pragma once

#include "absl/status/statusor.h"
#include "chunks/block_change.h"
#include "service/encodings/form.h"

namespace worldkeep {

absl::Status ColumnToPlain(Document column, const Form& form, v1::Column& out);

// Changes what `edit` names, and what follows from its blocks and fluids. What is sent back as it
// was loaded stays byte for byte, so it is not stored again.
absl::StatusOr<Document> EditColumn(Document column, ColumnPos position, const v1::Column& edit,
                                    Spill& spill);

}  // namespace worldkeep
