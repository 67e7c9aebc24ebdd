// As wire.h, for the messages of history.proto.
#pragma once

#include "wire/wire.h"
#include "worldkeep/proto/history.pb.h"

namespace worldkeep {

void ToWire(const Scope& scope, v1::Scope& out);
absl::StatusOr<Scope> FromWire(const v1::Scope& in);

void ToWire(const ResolveRequest& request, v1::ResolveRequest& out);
absl::StatusOr<ResolveRequest> FromWire(const v1::ResolveRequest& in);

void ToWire(const Point& point, v1::Point& out);
Point FromWire(const v1::Point& in);

void ToWire(const LogQuery& query, v1::ReadLogRequest& out);
absl::StatusOr<LogQuery> FromWire(const v1::ReadLogRequest& in);
void ToWire(const LogPage& page, v1::ReadLogResponse& out);
absl::StatusOr<LogPage> FromWire(const v1::ReadLogResponse& in);

void ToWire(const SnapshotInfo& snapshot, v1::Snapshot& out);
SnapshotInfo FromWire(const v1::Snapshot& in);

void ToWire(HistoryLimits limits, v1::HistoryLimits& out);
HistoryLimits FromWire(const v1::HistoryLimits& in);

void ToWire(const SnapshotRequest& request, v1::CreateSnapshotRequest& out);
SnapshotRequest FromWire(const v1::CreateSnapshotRequest& in);

void ToWire(BlockPos position, v1::BlockPosition& out);
BlockPos FromWire(const v1::BlockPosition& in);

void ToWire(const BlamePage& page, v1::BlameResponse& out);
BlamePage FromWire(const v1::BlameResponse& in);

}  // namespace worldkeep
