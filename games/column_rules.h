// What storage and backups ask of the games whose columns they hold. They name no game themselves:
// each answer here covers all of them. Threads may share these.
#pragma once

#include <cstdint>
#include <set>

#include "records/stored_object.h"

namespace worldkeep::games {

// Fails if what a column notes of its game's layout could not be used to export it.
absl::Status CheckLayout(const Document& column);

// Converts what a column still has in its game's own form and this release can read. Returns
// whether there was any.
bool ConvertKeptParts(Document& column);

// The same for the records of a column that may be of format 1. It sets `readability` and
// `converted`. Records that do not unpack stay as they are, for their reader to report.
void ConvertStored(StoredObject& column);

// The sections that a save cannot hold, and in which the column has more than air.
std::set<int32_t> SectionsBeyondSave(Document& column);

}  // namespace worldkeep::games
