#include "service/calls/routes.h"
#include "service/handlers/paging.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "wire/history_wire.h"
#include "wire/wire.h"
#include "worldkeep/proto/history.pb.h"

namespace worldkeep {
namespace {

absl::Status OnResolve(Call& call, const v1::ResolveRequest& request,
                       v1::ResolveResponse& response) {
  WK_ASSIGN_OR_RETURN(ResolveRequest query, FromWire(request));
  query.party = call.bearer().client;
  WK_ASSIGN_OR_RETURN(const Point point, call.universe().Resolve(query));
  ToWire(point, *response.mutable_point());
  response.set_hold(point.hold);
  return absl::OkStatus();
}

absl::Status OnReleaseHold(Call& call, const v1::ReleaseHoldRequest& request,
                           v1::ReleaseHoldResponse& /*response*/) {
  return call.universe().Release(request.hold());
}

absl::Status OnReadLog(Call& call, const v1::ReadLogRequest& request,
                       v1::ReadLogResponse& response) {
  WK_ASSIGN_OR_RETURN(const LogQuery query, FromWire(request));
  WK_ASSIGN_OR_RETURN(const LogPage page, call.universe().Log(query));
  ToWire(page, response);
  return absl::OkStatus();
}

absl::Status OnBlame(Call& call, const v1::BlameRequest& request, v1::BlameResponse& response) {
  WK_ASSIGN_OR_RETURN(const BlamePage page,
                      call.universe().Blame({request.world(), FromWire(request.position()),
                                             request.up_to_revision_number(), request.limit()}));
  ToWire(page, response);
  return absl::OkStatus();
}

absl::Status OnCreateSnapshot(Call& call, const v1::CreateSnapshotRequest& request,
                              v1::CreateSnapshotResponse& response) {
  WK_ASSIGN_OR_RETURN(const SnapshotInfo made, call.universe().CreateSnapshot(FromWire(request)));
  ToWire(made, *response.mutable_snapshot());
  return absl::OkStatus();
}

absl::Status OnListSnapshots(Call& call, const v1::ListSnapshotsRequest& request,
                             v1::ListSnapshotsResponse& response) {
  WK_ASSIGN_OR_RETURN(std::vector<SnapshotInfo> all, call.universe().ListSnapshots());
  const auto lacks = [&](const std::string& world) {
    return !call.bearer().access.Has(true, world);
  };
  for (SnapshotInfo& each : all) {
    std::erase_if(each.imported, lacks);
    if (each.worlds) std::erase_if(*each.worlds, lacks);
  }
  return FillPage(all, request.page(), response, *response.mutable_snapshots(),
                  [](const SnapshotInfo& each, v1::Snapshot& out) { ToWire(each, out); });
}

absl::Status OnDeleteSnapshot(Call& call, const v1::DeleteSnapshotRequest& request,
                              v1::DeleteSnapshotResponse& /*response*/) {
  return call.universe().DeleteSnapshot(request.name());
}

absl::Status OnDescribeHistory(Call& call, const v1::DescribeHistoryRequest& /*request*/,
                               v1::DescribeHistoryResponse& response) {
  const HistoryInfo history = call.universe().DescribeHistory();
  ToWire(history.limits, *response.mutable_limits());
  ToWire(history.oldest, *response.mutable_oldest());
  response.set_bytes(history.bytes);
  response.set_pinned_bytes(history.pinned_bytes);
  return absl::OkStatus();
}

absl::Status OnLimitHistory(Call& call, const v1::LimitHistoryRequest& request,
                            v1::LimitHistoryResponse& /*response*/) {
  // One that was left out would read as 0, and drop nearly all of history.
  const v1::HistoryLimits& limits = request.limits();
  if (!limits.has_max_age_seconds() || !limits.has_max_bytes())
    return Invalid("give both limits; DescribeHistory has the present ones");
  return call.universe().LimitHistory(FromWire(limits));
}

absl::Status OnCompact(Call& call, const v1::CompactRequest& request,
                       v1::CompactResponse& /*response*/) {
  std::optional<OwnerId> world;
  if (!request.world().empty()) {
    WK_ASSIGN_OR_RETURN(world, call.universe().IdOfWorld(request.world()));
  }
  if (request.dense())
    WK_RETURN_IF_ERROR(call.universe().Repack(world, [&call] { return call.cancelled(); }));
  return call.universe().Compact(world);
}

}  // namespace

void AddHistoryRoutes(Routes& routes) {
  routes.Add(Lane::kWrite, OnResolve);
  routes.Add(Lane::kWrite, OnReleaseHold);
  routes.Add(Lane::kRead, OnReadLog);
  routes.Add(Lane::kBulkRead, OnBlame);
  routes.Add(Lane::kWrite, OnCreateSnapshot);
  routes.Add(Lane::kRead, OnListSnapshots);
  routes.Add(Lane::kWrite, OnDeleteSnapshot);
  routes.Add(Lane::kRead, OnDescribeHistory);
  routes.Add(Lane::kWrite, OnLimitHistory);
  routes.Add(Lane::kMaintenance, OnCompact);
}

}  // namespace worldkeep
