// How Luanti's nodes look on a map.
#pragma once

#include "map/material.h"

namespace worldkeep::luanti {

// A world's own colours lie in this file, as minetestmapper has it.
inline constexpr const char* kColoursFile = "colors.txt";

// `colours` has lines of `NAME RED GREEN BLUE`, and may be empty. A node that it lacks gets a
// colour by the words of its name.
absl::StatusOr<map::Looks> MapLooks(std::string_view colours);

}  // namespace worldkeep::luanti
