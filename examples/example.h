// What the examples share: a main function, and flat terrain.
#pragma once

#include <iostream>
#include <span>

#include "worldkeep/chunks/world.h"

namespace worldkeep::examples {

using Arguments = std::span<char* const>;

// `usage` has a word for each argument.
inline int Main(int argc, char** argv, std::initializer_list<const char*> usage,
                absl::Status (*run)(Arguments)) noexcept {
  if (static_cast<size_t>(argc) != usage.size() + 1) {
    std::cerr << "Usage: " << argv[0];
    for (const char* word : usage) std::cerr << ' ' << word;
    std::cerr << '\n';
    return 2;
  }
  const absl::Status status = run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

// Stone up to y 31, and air above.
inline WorldOptions FlatWorld(const Schema& schema) {
  return {.generator = [&schema](ColumnPos) {
    Holder<ChunkStore> column = schema.NewColumn();
    column.Get<ChunkColumn>()->sections.at(0).Get<BlockSection>()->blocks.Fill("Rock_Stone");
    column.Get<BlockChunk>()->heights.fill(31);
    return column;
  }};
}

}  // namespace worldkeep::examples
