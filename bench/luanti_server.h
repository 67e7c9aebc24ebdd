// Luanti's own server with Minetest Game, driven by a mod that asks for one area and then stops it.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"

namespace worldkeep::bench {

// What came of asking for the area.
struct Emerged {
  double millis = 0;  // by the game's clock, from the request to the last map block
  int blocks = 0;
  int generated = 0;
  int from_storage = 0;
};

// Runs it in `folder`, on the world `folder`/world, which it makes if that is missing. `backend` is
// the map's lines of world.mt.
absl::StatusOr<Emerged> RunLuantiServer(const std::filesystem::path& folder,
                                        const std::string& backend);

}  // namespace worldkeep::bench
