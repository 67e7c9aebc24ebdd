// A column of a save has its sections in a row from 0, ten in the game. Ours can have any y.
#pragma once

#include <cstdint>
#include <set>

#include "absl/status/status.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep::hytale {

// The sections that a save cannot hold, and in which the column has more than air.
std::set<int32_t> SectionsBeyond(Document& column);

// Fails with FAILED_PRECONDITION, naming them, if ColumnToBson would for that reason.
absl::Status CheckSectionsFit(Document& column);

// Removes what keeps the column from passing that, and fills in missing sections with air.
void FitSections(Document& column);

}  // namespace worldkeep::hytale
