// The metadata and timers of a map block's nodes, as Luanti's bytes and as block entities with the
// components NodeMetadata and NodeTimer.
#pragma once

#include <map>

#include "luanti/column/section.h"
#include "util/byte_io.h"

namespace worldkeep::luanti {

// By the node's index.
using NodeHolders = std::map<uint16_t, Document>;

// These two add to `holders` and to the note.
absl::Status ReadMetadata(ByteReader& in, NodeHolders& holders, BlockNote& note);
absl::Status ReadTimers(ByteReader& in, NodeHolders& holders, BlockNote& note);

// These two fail on what Luanti cannot hold.
absl::Status WriteMetadata(const NodeHolders& holders, const BlockNote& note, std::string& out);
absl::Status WriteTimers(const NodeHolders& holders, const BlockNote& note, std::string& out);

}  // namespace worldkeep::luanti
