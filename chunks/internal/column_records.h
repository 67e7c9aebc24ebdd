// Cuts the document of a column into the documents of its records, and joins them again. Any
// document survives this: what is not of the expected shape is simply not cut out.
#pragma once

#include "worldkeep/chunks/internal/records.h"

namespace worldkeep {

RecordDocuments SplitColumn(Document column);
absl::StatusOr<Document> JoinColumn(RecordDocuments records);

}  // namespace worldkeep
