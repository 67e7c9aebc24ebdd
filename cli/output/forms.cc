#include "cli/output/forms.h"

#include <fmt/core.h>

#include "cli/output/output.h"
#include "records/when.h"

namespace worldkeep::cli {

std::string PlaceOf(const Address& address) {
  if (address.kind != ObjectKind::kColumn) return address.ToString();
  return fmt::format("{} (from block {},{})", address.ToString(),
                     int64_t{address.column.x} * kSectionSize,
                     int64_t{address.column.z} * kSectionSize);
}

std::string DescribePoint(const Point& point) {
  return fmt::format("revision {}, of {}", point.revision.number, FormatTime(point.time));
}

Document JsonOf(const Address& address) {
  Document json = {{address.in_world() ? "world" : "group", address.owner}};
  if (address.kind == ObjectKind::kColumn)
    json.Append("column", Array{address.column.x, address.column.z});
  if (address.kind == ObjectKind::kPlayer) json.Append("player", address.player.ToString());
  if (address.is_resource()) json.Append("resource", address.name);
  return json;
}

Value JsonOf(std::optional<BlockPos> at) { return at ? Array{at->x, at->y, at->z} : Value(); }

Value JsonOf(std::optional<Vector3> at) { return at ? Array{at->x, at->y, at->z} : Value(); }

Document JsonOf(const std::map<std::string, uint64_t>& counts) {
  Document json;
  for (const auto& [what, count] : counts) json.Append(what, Count(count));
  return json;
}

Value TextOrNull(const std::string& text) { return text.empty() ? Value() : Value(text); }

Document JsonOf(const ItemChanges& items) {
  Document json;
  for (const auto& [id, change] : items) {
    if (change != 0) json.Append(id, Count(change));
  }
  return json;
}

}  // namespace worldkeep::cli
