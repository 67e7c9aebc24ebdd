// What blocks and fluids look like from above. Saves have only their names, so this goes by those.
#pragma once

#include <string>
#include <string_view>

#include "cli/commands/map/canvas.h"

namespace worldkeep::cli {

struct Material {
  std::string_view name;  // for the legend
  Rgb colour;
  float tinted = 0;    // how much of the column's tint it takes
  bool small = false;  // the map shows what is beneath it
};

Material MaterialOfBlock(const std::string& block);
Material MaterialOfFluid(const std::string& fluid);

}  // namespace worldkeep::cli
