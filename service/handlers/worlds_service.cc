#include "service/calls/routes.h"
#include "service/handlers/paging.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "wire/wire.h"
#include "wire/worlds_wire.h"
#include "worldkeep/proto/worlds.pb.h"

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

void KeepReached(const Grant& access, UniverseInfo& universe) {
  if (!access.limited()) return;
  const auto lacks_world = [&](const std::string& name) { return !access.Has(true, name); };
  const auto lacks_group = [&](const std::string& name) { return !access.Has(false, name); };
  std::erase_if(universe.worlds, [&](const WorldInfo& each) { return lacks_world(each.name); });
  std::erase_if(universe.groups, lacks_group);
  for (UnfinishedJob& job : universe.jobs) {
    std::erase_if(job.worlds, lacks_world);
    std::erase_if(job.groups, lacks_group);
  }
  std::erase_if(universe.jobs,
                [](const UnfinishedJob& job) { return job.worlds.empty() && job.groups.empty(); });
}

absl::Status OnListWorlds(Call& call, const v1::ListWorldsRequest& request,
                          v1::ListWorldsResponse& response) {
  const Revision as_of = FromWire(request.as_of());
  WK_ASSIGN_OR_RETURN(UniverseInfo universe,
                      request.has_world() ? call.universe().DescribeWorld(as_of, request.world())
                                          : call.universe().DescribeAsOf(as_of));
  KeepReached(call.bearer().access, universe);
  return FillWorlds(universe, request, response);
}

absl::Status OnCreateWorld(Call& call, const v1::CreateWorldRequest& request,
                           v1::CreateWorldResponse& response) {
  return SetRevision(call.universe().CreateWorld(FromWire(request.world()), request.author()),
                     response);
}

absl::Status OnMarkWorld(Call& call, const v1::MarkWorldRequest& request,
                         v1::MarkWorldResponse& response) {
  return SetRevision(
      call.universe().MarkWorld(request.world(), request.incomplete(), request.author()), response);
}

absl::Status OnIdentifyWorld(Call& call, const v1::IdentifyWorldRequest& request,
                             v1::MarkWorldResponse& response) {
  return SetRevision(
      call.universe().IdentifyWorld(request.world(), request.identity(), request.author()),
      response);
}

absl::Status OnDeleteWorld(Call& call, const v1::DeleteWorldRequest& request,
                           v1::DeleteWorldResponse& response) {
  return SetRevision(
      call.universe().DeleteWorld(request.world(), request.author(), request.forget()), response);
}

absl::Status OnDiscardWorld(Call& call, const v1::DiscardWorldRequest& request,
                            v1::DeleteWorldResponse& response) {
  return SetRevision(call.universe().DiscardWorld(request.world(), request.author()), response);
}

absl::Status OnRenameWorld(Call& call, const v1::RenameWorldRequest& request,
                           v1::RenameWorldResponse& response) {
  return SetRevision(call.universe().RenameWorld(request.world(), request.to(), request.author()),
                     response);
}

absl::Status OnForkWorld(Call& call, const v1::ForkWorldRequest& request,
                         v1::ForkWorldResponse& response) {
  return SetRevision(call.universe().ForkWorld({request.parent(), request.world(), request.author(),
                                                FromWire(request.as_of())}),
                     response);
}

absl::Status OnForkTemporary(Call& call, const v1::ForkTemporaryRequest& request,
                             v1::ForkWorldResponse& response) {
  const ForkRequest fork{
      request.parent(),         request.world(),
      request.author(),         FromWire(request.as_of()),
      LeaseId{request.lease()}, std::chrono::seconds(request.lifetime_seconds())};
  if (!fork.temporary()) return Invalid("a temporary world needs a lease or an age limit");
  return SetRevision(call.universe().ForkWorld(fork), response);
}

}  // namespace

void AddWorldRoutes(Routes& routes) {
  routes.Add(Lane::kRead, OnListWorlds);
  routes.Add(Lane::kWrite, OnCreateWorld);
  routes.Add(Lane::kWrite, OnMarkWorld);
  routes.Add(Lane::kWrite, OnIdentifyWorld);
  routes.Add(Lane::kWrite, OnDeleteWorld).lane_of = [](const Route::Message& request) {
    return static_cast<const v1::DeleteWorldRequest&>(request).forget() ? Lane::kMaintenance
                                                                        : Lane::kWrite;
  };
  routes.Add(Lane::kWrite, OnDiscardWorld);
  routes.Add(Lane::kWrite, OnRenameWorld);
  routes.Add(Lane::kWrite, OnForkWorld);
  routes.Add(Lane::kWrite, OnForkTemporary);
}

}  // namespace worldkeep
