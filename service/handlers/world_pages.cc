#include "service/handlers/world_pages.h"

#include "service/handlers/paging.h"
#include "wire/worlds_wire.h"

namespace worldkeep {
namespace {

// A caller that knows no pages would take a part for all, so it gets all, less what is only for a
// person.
void Shorten(v1::ListWorldsResponse& response) {
  if (response.ByteSizeLong() <= size_t{4} << 20) return;
  for (v1::World& world : *response.mutable_worlds()) {
    if (!world.forked_from().empty()) world.set_forked_from("...");
    if (!world.unreadable().empty()) world.set_unreadable("...");
    if (world.has_origin()) world.mutable_origin()->clear_name();
  }
}

}  // namespace

// A page is named by its first entry, so that a change between two pages shifts no other.
absl::Status FillWorlds(const UniverseInfo& universe, const v1::ListWorldsRequest& request,
                        v1::ListWorldsResponse& response) {
  const std::string& page = request.page();
  if (!page.empty() && (!request.paged() || page.find_first_of("123") != 0))
    return Invalid("page: is not a next_page of this call");
  ToWire(universe.revision, *response.mutable_revision());
  PageRoom room;
  const auto is_full = [&](const std::string& place, size_t bytes) {
    if (!request.paged() || room.Take(bytes)) return false;
    response.set_next_page(place);
    return true;
  };
  for (const WorldInfo& world : universe.worlds) {
    const std::string place = '1' + world.name;
    if (place < page) continue;
    v1::World entry;
    ToWire(world, entry);
    if (is_full(place, entry.ByteSizeLong())) return absl::OkStatus();
    *response.add_worlds() = std::move(entry);
  }
  for (const std::string& group : universe.groups) {
    const std::string place = '2' + group;
    if (place < page) continue;
    if (is_full(place, group.size())) return absl::OkStatus();
    response.add_groups(group);
  }
  for (size_t i = 0; i < universe.jobs.size(); ++i) {
    const std::string place = fmt::format("3{:010}", i);
    if (place < page) continue;
    v1::ListWorldsResponse::Unfinished entry;
    ToWire(universe.jobs[i], entry);
    if (is_full(place, entry.ByteSizeLong())) return absl::OkStatus();
    *response.add_jobs() = std::move(entry);
  }
  if (!request.paged()) Shorten(response);
  return absl::OkStatus();
}

}  // namespace worldkeep
