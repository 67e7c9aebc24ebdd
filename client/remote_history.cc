// The calls of a RemoteStore that are about history.

#include "client/remote_store.h"
#include "client/rpc_client.h"
#include "records/when.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/history_wire.h"
#include "worldkeep/proto/history.grpc.pb.h"

namespace worldkeep {
namespace {

using History = v1::History::Stub;

}  // namespace

absl::StatusOr<Point> RemoteStore::Resolve(const ResolveRequest& query) {
  v1::ResolveRequest request;
  ToWire(query, request);
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&History::Resolve, request));
  Point point = FromWire(response.point());
  point.hold = response.hold();
  return point;
}

absl::Status RemoteStore::Release(uint64_t hold) {
  v1::ReleaseHoldRequest request;
  request.set_hold(hold);
  return client_->Once(&History::ReleaseHold, request).status();
}

absl::StatusOr<LogPage> RemoteStore::Log(const LogQuery& query) {
  if (query.up_to == 0 || query.limit == 0) return LogPage();
  v1::ReadLogRequest request;
  ToWire(query, request);
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&History::ReadLog, request));
  return FromWire(response);
}

absl::StatusOr<BlamePage> RemoteStore::Blame(const BlameQuery& query) {
  v1::BlameRequest request;
  request.set_world(Printable(query.world));
  ToWire(query.position, *request.mutable_position());
  request.set_up_to_revision_number(query.up_to);
  request.set_limit(query.limit);
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&History::Blame, request));
  return FromWire(response);
}

absl::StatusOr<SnapshotInfo> RemoteStore::CreateSnapshot(const SnapshotRequest& snapshot) {
  WK_RETURN_IF_ERROR(CheckSnapshotName(snapshot.name));
  v1::CreateSnapshotRequest request;
  ToWire(snapshot, request);
  WK_ASSIGN_OR_RETURN(const auto response, client_->Once(&History::CreateSnapshot, request));
  return FromWire(response.snapshot());
}

absl::StatusOr<std::vector<SnapshotInfo>> RemoteStore::ListSnapshots() {
  std::vector<SnapshotInfo> snapshots;
  WK_ASSIGN_OR_RETURN(const auto response, client_->AllPages(&History::ListSnapshots));
  for (const v1::Snapshot& each : response.snapshots()) snapshots.push_back(FromWire(each));
  return snapshots;
}

absl::Status RemoteStore::DeleteSnapshot(const std::string& name) {
  v1::DeleteSnapshotRequest request;
  request.set_name(Printable(name));
  return client_->Once(&History::DeleteSnapshot, request).status();
}

absl::StatusOr<HistoryInfo> RemoteStore::DescribeHistory() {
  WK_ASSIGN_OR_RETURN(const auto response,
                      client_->Repeatable(&History::DescribeHistory, v1::DescribeHistoryRequest()));
  return HistoryInfo{FromWire(response.limits()), FromWire(response.oldest()), response.bytes(),
                     response.pinned_bytes()};
}

absl::Status RemoteStore::LimitHistory(HistoryLimits limits) {
  v1::LimitHistoryRequest request;
  ToWire(limits, *request.mutable_limits());
  return client_->Repeatable(&History::LimitHistory, request).status();
}

absl::Status RemoteStore::Compact(const std::string& world, bool dense) {
  v1::CompactRequest request;
  request.set_world(world);
  request.set_dense(dense);
  return client_->Once(&History::Compact, request, {}, RpcClient::kLongCall).status();
}

}  // namespace worldkeep
