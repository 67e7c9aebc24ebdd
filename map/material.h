// What blocks and fluids look like from above. Saves have only their names, so this goes by those.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "games/traits/traits.h"
#include "map/canvas.h"

namespace worldkeep::map {

struct Material {
  std::string_view name;  // for the legend
  Rgb colour;
  float tinted = 0;     // how much of the column's tint it takes
  bool small = false;   // the map shows what is beneath it
  bool liquid = false;  // the map shows how deep it is
};

// Those of one game. Threads may share them.
struct Looks {
  const games::Traits* game = nullptr;
  std::function<Material(const std::string&)> of_block;
  std::function<Material(const std::string&)> of_fluid;
  bool z_is_north = false;
  int sea_level = 0;
  uint64_t edition = 0;  // differs where the colours of one game do
};

}  // namespace worldkeep::map
