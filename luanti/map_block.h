// One map block, to and from the bytes that Luanti stores, in its versions 25 to 29. Threads may
// share these.
#pragma once

#include <string>
#include <string_view>

#include "luanti/column/node_holders.h"

namespace worldkeep::luanti {

struct BlockHolders {
  NodeHolders nodes{};
  Array objects{};
};

// Puts its nodes and its note into its eighth of `section`. If it fails, that eighth is left
// absent. Rendering what it has read gives the same bytes, but for their compression.
absl::StatusOr<BlockHolders> ReadBlock(std::string_view bytes, MapPos position, Section& section);

void RemoveBlock(int eighth, Section& section);

enum class Effort : uint8_t { kQuick, kAsTheGame };

// Fails if it is absent, or has what Luanti cannot hold.
absl::StatusOr<std::string> RenderBlock(const Section& section, int eighth,
                                        const BlockHolders& holders, Effort effort);

// Whether they differ in no more than their compression.
bool SameBlock(std::string_view a, std::string_view b);

}  // namespace worldkeep::luanti
