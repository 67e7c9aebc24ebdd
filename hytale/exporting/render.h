// An object as Hytale stores it.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "worldkeep/chunks/address.h"

namespace worldkeep::hytale {

struct Rendered {
  std::string bytes;
  std::string left_out{};  // empty, or what of the object a save cannot hold, with its place
};

// A column as its BSON, or anything else as a file.
absl::StatusOr<Rendered> Render(const Address& address, Content content);

}  // namespace worldkeep::hytale
