// As wire.h, for the messages of live.proto.
#pragma once

#include "wire/wire.h"
#include "worldkeep/proto/live.pb.h"

namespace worldkeep {

void ToWire(const LeaseStatus& status, v1::RenewLeaseResponse& out);
absl::StatusOr<LeaseStatus> FromWire(const v1::RenewLeaseResponse& in);

void ToWire(const ClaimRequest& request, v1::ClaimRequest& out);
absl::StatusOr<ClaimRequest> FromWire(const v1::ClaimRequest& in);

void ToWire(ShareRequest request, v1::ShareRequest& out);
absl::StatusOr<ShareRequest> FromWire(const v1::ShareRequest& in);
void ToWire(ShareUpdate update, v1::ShareResponse& out);
absl::StatusOr<ShareUpdate> FromWire(const v1::ShareResponse& in);

// All but `next_page`, whose form is the service's own.
void ToWire(const ClaimPage& page, v1::ListClaimsResponse& out);
absl::StatusOr<ClaimPage> FromWire(const v1::ListClaimsResponse& in);

void ToWire(const ViewRequest& request, v1::WatchViewsRequest& out);
ViewRequest FromWire(const v1::WatchViewsRequest& in);

// All but the columns, whose form depends on the encoding.
void ToWire(const ViewBatch& batch, v1::WatchViewsResponse& out);
// These two are for the PACKED encoding.
void ToWire(ColumnUpdate update, v1::WatchViewsResponse::Update& out);
absl::StatusOr<ViewBatch> FromWire(v1::WatchViewsResponse in);

void ToWire(const TickingQuery& query, v1::WatchTickingRequest& out);
TickingQuery FromWire(const v1::WatchTickingRequest& in);

void ToWire(const TickingUpdate& update, v1::WatchTickingResponse& out);
absl::StatusOr<TickingUpdate> FromWire(const v1::WatchTickingResponse& in);

}  // namespace worldkeep
