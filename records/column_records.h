// Splits the document of a column into the documents of its records, and joins them again. Any
// document survives this: what is not of the expected shape is simply not split off.
#pragma once

#include <optional>

#include "records/records.h"

namespace worldkeep {

RecordDocuments SplitColumn(Document column);
absl::StatusOr<Document> JoinColumn(RecordDocuments records);

// The entity records alone.
RecordDocuments SplitEntities(Array entities);

bool HasTicking(Document& section);
// Takes the ticking record out of a section's holder, if it has one.
std::optional<Document> CutTicking(Document& section);
// Returns whether that is where CutTicking takes it from.
bool JoinTicking(Document& section, Document ticking);

}  // namespace worldkeep
