// An object as Hytale stores it.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep::hytale {

// A column as its BSON, or anything else as a file.
absl::StatusOr<std::string> Render(const Address& address, Content content);

}  // namespace worldkeep::hytale
