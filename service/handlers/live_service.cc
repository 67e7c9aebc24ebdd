// The calls of live.proto.
#include "chunks/names.h"
#include "service/calls/routes.h"
#include "service/calls/timers.h"
#include "service/encodings/encodings.h"
#include "storage/ticking_cursor.h"
#include "storage/universe.h"
#include "storage/view_cursor.h"
#include "util/errors.h"
#include "wire/live_wire.h"
#include "wire/wire.h"
#include "worldkeep/proto/live.pb.h"

namespace worldkeep {
namespace {

using std::chrono::milliseconds;

// A page is named by the last entry before it: a claim's target, or else a lease.
std::string ClaimPageAfter(const v1::ListClaimsResponse& page) {
  v1::ListClaimsResponse::Claim last;
  if (page.claims().empty()) {
    last.set_lease(page.leases().rbegin()->lease());
  } else {
    *last.mutable_target() = page.claims().rbegin()->target();
  }
  return last.SerializeAsString();
}

absl::StatusOr<ClaimPageRequest> ParseClaimPage(const std::string& page) {
  if (page.empty()) return ClaimPageRequest();
  if (v1::ListClaimsResponse::Claim last; last.ParseFromString(page)) {
    if (last.lease() != 0 && !last.has_target()) return ClaimPageRequest{LeaseId{last.lease()}};
    const absl::StatusOr<Address> target = FromWire(last.target());
    if (target.ok() && CheckTarget(*target).ok()) return ClaimPageRequest{{}, *target};
  }
  return Invalid("page: is not a next_page of ListClaims");
}

// Wakes a call when its lease's status changes, and when its time is up.
class LeaseWait {
 public:
  LeaseWait(Call& call, LeaseId lease, milliseconds time)
      : over_(time == milliseconds()),
        listening_(call.universe().ListenToLease(lease, call.waker())),
        timer_(over_ ? nullptr : call.timers().Every(time, [this, wake = call.waker()] {
          over_ = true;
          wake();
        })) {}

  bool over() const { return over_; }

 private:
  std::atomic<bool> over_;
  std::shared_ptr<void> listening_;
  std::shared_ptr<void> timer_;
};

class RenewCall final : public HandlerOf<v1::RenewLeaseRequest, v1::RenewLeaseResponse> {
 public:
  RenewCall(Call& call, const Request& request) : call_(call), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::RenewLeaseResponse& response) override {
    const LeaseId lease{request_.lease()};
    if (!wait_) {
      WK_ASSIGN_OR_RETURN(const milliseconds time, call_.universe().ExtendLease(lease));
      wait_.emplace(call_, lease, time / 3);
    }
    WK_ASSIGN_OR_RETURN(const std::optional<LeaseStatus> status,
                        call_.universe().StatusOfLease(lease, request_.version(), wait_->over()));
    if (!status) return Progress::kWait;
    ToWire(*status, response);
    return Progress::kSendAndFinish;
  }

  Call& call_;
  const v1::RenewLeaseRequest& request_;
  std::optional<LeaseWait> wait_;
};

class ClaimCall final : public HandlerOf<v1::ClaimRequest, v1::LoadResponse> {
 public:
  ClaimCall(Call& call, const Request& request) : call_(call), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::LoadResponse& response) override {
    if (!cursor_) {
      WK_ASSIGN_OR_RETURN(const ClaimRequest request, FromWire(request_));
      if (request.load) {
        WK_ASSIGN_OR_RETURN(form_, Form::Of(request_.encoding(), request_.only()));
      }
      if (request_.wait_millis() > 600'000)
        return Invalid("wait_millis: is beyond the limit of 600,000");
      call_.Keep(2 * request.targets.size() * sizeof(Address));
      if (!wait_) wait_.emplace(call_, request.lease, milliseconds(request_.wait_millis()));
      WK_ASSIGN_OR_RETURN(LoadCursor cursor, call_.universe().StartClaim(request));
      if (cursor.any_refused() && request.mode != ClaimMode::kTry && !wait_->over())
        return Progress::kWait;
      cursor_ = std::move(cursor);
    }
    EncodeObjects(*cursor_, form_, response);
    return cursor_->done() ? Progress::kSendAndFinish : Progress::kSend;
  }

  Call& call_;
  const v1::ClaimRequest& request_;
  Form form_;
  std::optional<LoadCursor> cursor_;
  std::optional<LeaseWait> wait_;
};

absl::Status OnShare(Call& call, const v1::ShareRequest& in, v1::ShareResponse& response) {
  WK_ASSIGN_OR_RETURN(ShareRequest request, FromWire(in));
  WK_ASSIGN_OR_RETURN(ShareUpdate update, call.universe().Share(std::move(request), {}));
  ToWire(std::move(update), response);
  return absl::OkStatus();
}

absl::Status OnOpenLease(Call& call, const v1::OpenLeaseRequest& request,
                         v1::OpenLeaseResponse& response) {
  const milliseconds time =
      request.timeout_millis() == 0 ? kDefaultLeaseTime : milliseconds(request.timeout_millis());
  WK_ASSIGN_OR_RETURN(
      const LeaseId id,
      call.universe().OpenLease(
          {request.holder(), time, request.takes_deliveries(), call.bearer().client}, {}));
  response.set_lease(static_cast<uint64_t>(id));
  return absl::OkStatus();
}

absl::Status OnCloseLease(Call& call, const v1::CloseLeaseRequest& request,
                          v1::CloseLeaseResponse& /*response*/) {
  return call.universe().CloseLease(LeaseId{request.lease()});
}

absl::Status OnListClaims(Call& call, const v1::ListClaimsRequest& request,
                          v1::ListClaimsResponse& response) {
  WK_ASSIGN_OR_RETURN(const ClaimPageRequest query, ParseClaimPage(request.page()));
  const ClaimPage page = call.universe().ListClaimsWithin(call.bearer().access, query);
  ToWire(page, response);
  if (page.more) response.set_next_page(ClaimPageAfter(response));
  return absl::OkStatus();
}

absl::Status OnRevokeClaims(Call& call, const v1::RevokeClaimsRequest& request,
                            v1::RevokeClaimsResponse& response) {
  RevokeRequest revoke;
  WK_ASSIGN_OR_RETURN(revoke.targets, FromWire(request.targets()));
  for (const uint64_t id : request.leases()) revoke.leases.push_back(LeaseId{id});
  WK_ASSIGN_OR_RETURN(const uint64_t ended, call.universe().Revoke(revoke));
  response.set_claims_ended(ended);
  return absl::OkStatus();
}

constexpr size_t kBytesOfWatchedColumn = 128;

class ViewsCall final : public HandlerOf<v1::WatchViewsRequest, v1::WatchViewsResponse> {
 public:
  ViewsCall(Call& call, const Request& first)
      : call_(call),
        world_(first.world()),
        as_of_(FromWire(first.as_of())),
        encoding_(first.encoding()),
        cells_(first.cells()),
        cursor_(call.universe().feed(), call.waker()) {
    Receive(first);
  }

  void Receive(const Message& message) final {
    ViewRequest request = FromWire(static_cast<const Request&>(message));
    // It may replace the first request before the cursor has taken that up.
    request.world = world_;
    request.as_of = as_of_;
    request.kept_payloads = encoding_ != v1::ENCODING_PACKED;
    request.cells = cells_;
    cursor_.Move(std::move(request));
  }

 private:
  absl::StatusOr<Progress> Step(v1::WatchViewsResponse& response) override {
    WK_RETURN_IF_ERROR(Form::Of(encoding_, {}).status());
    WK_ASSIGN_OR_RETURN(std::optional<ViewBatch> batch, cursor_.Next());
    if (!batch) return Progress::kWait;
    call_.Keep(cursor_.columns() * kBytesOfWatchedColumn);
    ToWire(*batch, response);
    for (ColumnUpdate& column : batch->columns) {
      const ColumnPos position = column.object.address.column;
      const bool present = column.object.status.ok();
      auto& update = *response.add_columns();
      EncodeUpdate(std::move(column), encoding_, update);
      if (present && !update.object().has_content() && !update.has_changes())
        cursor_.NoteFailed(position);
    }
    return Progress::kSend;
  }

  Call& call_;
  const std::string world_;
  const Revision as_of_;
  const v1::Encoding encoding_;
  const bool cells_;
  ViewCursor cursor_;
};

class TickingCall final : public HandlerOf<v1::WatchTickingRequest, v1::WatchTickingResponse> {
 public:
  TickingCall(Call& call, const Request& request)
      : cursor_(call.universe().feed(), FromWire(request), call.waker()) {}

 private:
  absl::StatusOr<Progress> Step(v1::WatchTickingResponse& response) override {
    WK_ASSIGN_OR_RETURN(const std::optional<TickingUpdate> update, cursor_.Next());
    if (!update) return Progress::kWait;
    ToWire(*update, response);
    return Progress::kSend;
  }

  TickingCursor cursor_;
};

}  // namespace

void AddLiveRoutes(Routes& routes) {
  routes.Add<RenewCall>(Lane::kHeartbeat);
  routes.Add<ClaimCall>(Lane::kWrite);
  routes.Add(Lane::kRead, OnShare);
  routes.Add(Lane::kWrite, OnOpenLease);
  routes.Add(Lane::kWrite, OnCloseLease);
  routes.Add(Lane::kRead, OnListClaims);
  routes.Add(Lane::kWrite, OnRevokeClaims);
  routes.Add<ViewsCall>(Lane::kRead);
  routes.Add<TickingCall>(Lane::kRead);
}

}  // namespace worldkeep
