// Hytale's prefab files. Positions are relative to where the prefab is put.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worldkeep/chunks/coordinates.h"
#include "worldkeep/chunks/fluid.h"

namespace worldkeep::cli {

struct Prefab {
  struct Block {
    BlockPos at;
    std::string name;
    uint8_t rotation = 0;
    uint16_t filler = 0;
    uint8_t support = 0;
    std::optional<Document> components{};
  };

  int32_t block_id_version = 0;
  BlockPos anchor{};
  std::vector<Block> blocks{};
  std::vector<std::pair<BlockPos, Fluid>> fluids{};
  std::vector<Document> entities{};
  std::vector<std::string> unknown_keys{};  // which were not read

  Document ToDocument() const;
  // A failure has the path.
  static absl::StatusOr<Prefab> FromDocument(const Document& document);
};

}  // namespace worldkeep::cli
