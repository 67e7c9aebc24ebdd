#include "service/calls/routes.h"
#include "service/handlers/world_pages.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "wire/wire.h"
#include "wire/worlds_wire.h"
#include "worldkeep/proto/worlds.pb.h"

namespace worldkeep {
namespace {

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
