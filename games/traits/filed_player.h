// A player of a game that keeps its players in a file of the world.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "worldkeep/chunks/coordinates.h"

namespace worldkeep::games {

struct FiledPlayer {
  std::string name;
  BlockPos position;
  std::map<std::string, int64_t> items{};
};

}  // namespace worldkeep::games
