// The fluid of one cell.
#pragma once

#include <cstdint>
#include <string>

#include "worldkeep/chunks/palette.h"

namespace worldkeep {

// Setting "Empty", or any fluid at level 0, drains the cell.
struct Fluid {
  std::string name = kEmpty;
  uint8_t level = 0;

  friend bool operator==(const Fluid&, const Fluid&) = default;
};

}  // namespace worldkeep
