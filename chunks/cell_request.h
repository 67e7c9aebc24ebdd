// A change to one cell, on its way to the server that has the column.
#pragma once

#include <optional>
#include <string>

#include "worldkeep/chunks/column_edit.h"

namespace worldkeep {

struct CellRequest {
  CellEdit edit;
  // These two are for a large block that lies across the border. With the first, the cell becomes
  // a further one of that block. With the second, the block is removed only if it has this name.
  std::optional<uint16_t> filler{};
  std::optional<std::string> removes{};

  // What can be told without the column.
  absl::Status Check() const;

  static Codec<CellRequest> MakeCodec();
};

}  // namespace worldkeep
