// An object as Hytale stores it.
#pragma once

#include <string>

#include "saves/save.h"

namespace worldkeep::hytale {

using saves::Rendered;

// A column as its BSON, or anything else as a file.
absl::StatusOr<Rendered> Render(const Address& address, Content content);

}  // namespace worldkeep::hytale
