// Changes to parts of a stored column, which storage applies. All else stays as it is stored.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/fluid.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

// What is given is applied in this order. The block changes as cell.h says, and the old one also
// loses its cells in the columns around.
struct CellEdit {
  BlockPos position;  // in the world
  std::optional<std::string> block{};
  std::optional<uint8_t> rotation{};
  std::optional<Fluid> fluid{};
  std::optional<bool> ticking{};
  std::optional<Document> block_entity{};
};

// Applied in this order. Each document is an encoded holder.
struct ColumnEdit {
  // By y. The heights follow their blocks, and a block that is replaced loses its block entity.
  std::map<int32_t, Document> sections{};
  std::vector<CellEdit> cells{};
  // Each must be that of exactly one of the column's entities.
  std::vector<Uuid> remove_entities{};
  // Each replaces the entity that has its UUID, or is added.
  std::vector<Document> put_entities{};
};

}  // namespace worldkeep
