// Makes up for the keys that a copy of a damaged engine has lost, for a repair or a salvage.
#pragma once

#include <string_view>
#include <vector>

#include "storage/state/universe_state.h"

namespace worldkeep {

// What must be added to a copy of the engine that has lost keys in these key ranges, so that
// nothing which was there passes for absent.
absl::StatusOr<Batch> RepairCopy(const UniverseState& now, const EngineSnapshot& copy,
                                 const std::vector<KeyRange>& lost);

// A part of RepairCopy. A listing reads heads, so each object that has lost its own gets one that
// fails its checksum.
absl::Status MarkLostHeads(const Catalog& catalog, const EngineSnapshot& copy,
                           const std::vector<KeyRange>& lost, Batch& batch);

// Whether the key ranges may have had keys of a space.
bool Touches(const std::vector<KeyRange>& lost, std::string_view space);

}  // namespace worldkeep
