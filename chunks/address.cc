#include "worldkeep/chunks/address.h"

#include <fmt/core.h>

#include "util/text.h"

namespace worldkeep {

std::string Address::ToString() const {
  std::string place = fmt::format("{} \"{}\"", in_world() ? "world" : "group", Printable(owner));
  if (kind == ObjectKind::kWorld) return place;
  if (is_resource()) return fmt::format("{}, resource \"{}\"", place, Printable(name));
  if (kind == ObjectKind::kPlayer) return fmt::format("{}, player {}", place, player.ToString());
  return fmt::format("{}, column {},{}", place, column.x, column.z);
}

}  // namespace worldkeep
