#include "records/scope.h"

#include "chunks/names.h"
#include "util/errors.h"

namespace worldkeep {

bool Scope::Contains(const Address& address) const {
  if (is_everything()) return true;
  if (!address.in_world()) {
    return address.owner == group && (!player || address == Address::Player(*player, group));
  }
  if (address.owner != world) return false;
  return !area || address.kind == ObjectKind::kWorld ||
         (address.kind == ObjectKind::kColumn && area->Contains(address.column));
}

absl::Status Scope::Check() const {
  if (area || !world.empty()) WK_RETURN_IF_ERROR(CheckName("world", world));
  if (player || !group.empty()) WK_RETURN_IF_ERROR(CheckName("group", group));
  if (area && !area->Contains(area->min))
    return Invalid("the area's minimum lies beyond its maximum");
  return absl::OkStatus();
}

std::vector<std::string> Scope::WorldsOf(const UniverseInfo& universe) const {
  std::vector<std::string> names;
  for (const WorldInfo& each : universe.worlds) {
    if (is_everything() ? !each.temporary : each.name == world) names.push_back(each.name);
  }
  return names;
}

std::vector<std::string> Scope::WorldsOf(const UniverseInfo& universe,
                                         std::vector<std::string>& left_out) const {
  std::vector<std::string> names;
  for (std::string& name : WorldsOf(universe)) {
    const std::string& cause = universe.FindWorld(name)->unreadable;
    if (cause.empty() || !is_everything()) {
      names.push_back(std::move(name));
    } else {
      left_out.push_back(cause);
    }
  }
  return names;
}

std::vector<std::string> Scope::GroupsOf(const UniverseInfo& universe) const {
  if (is_everything()) return universe.groups;
  return group.empty() ? std::vector<std::string>() : std::vector{group};
}

}  // namespace worldkeep
