// The players in a world's players.sqlite.
#pragma once

#include <vector>

#include "games/traits/filed_player.h"
#include "records/stored_object.h"

namespace worldkeep::luanti {

inline constexpr const char* kPlayersFile = "players.sqlite";

// The 2,000 who were saved last, the latest first. There are none if the file is absent.
absl::StatusOr<std::vector<games::FiledPlayer>> ReadPlayers(const StoredObject& file);

}  // namespace worldkeep::luanti
