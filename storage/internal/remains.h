// Looking at damage, for a repair.
#pragma once

#include <memory>

#include "worldkeep/chunks/internal/remains.h"
#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {

absl::StatusOr<Remains> RemainsOf(const std::shared_ptr<const Moment>& now, const Address& address);

// What must be added to a copy of the engine that has lost keys in these stretches, so that nothing
// which was there passes for absent.
absl::StatusOr<Batch> MendCopy(const Moment& now, const Snapshot& copy,
                               const std::vector<KeyRange>& lost);

// A part of that. A listing reads heads, so each object that has lost its own gets one that fails
// its checksum.
absl::StatusOr<Batch> MarkLostHeads(const Catalog& catalog, const Snapshot& copy,
                                    const std::vector<KeyRange>& lost);

// Whether the stretches may have had keys of a space.
bool Touches(const std::vector<KeyRange>& lost, std::string_view space);

}  // namespace worldkeep
