// How Hytale's blocks look on a map.
#pragma once

#include "map/material.h"

namespace worldkeep::hytale {

map::Looks MapLooks();

}  // namespace worldkeep::hytale
