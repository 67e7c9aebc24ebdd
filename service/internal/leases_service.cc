#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/proto/internal/live_wire.h"
#include "worldkeep/proto/live.grpc.pb.h"
#include "worldkeep/service/internal/encodings.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;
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

// Wakes a call when its lease has news, and when its time is up.
class Vigil {
 public:
  Vigil(const Host& host, LeaseId lease, milliseconds time, const std::function<void()>& poke)
      : over_(time == milliseconds()),
        listening_(host.universe.leases().Listen(lease, poke)),
        timer_(over_ ? nullptr : host.gate.timers().After(time, [this, poke] {
          over_ = true;
          poke();
        })) {}

  bool over() const { return over_; }

 private:
  std::atomic<bool> over_;
  std::shared_ptr<void> listening_;
  std::shared_ptr<void> timer_;
};

class RenewCall final
    : public PacedCall<grpc::ServerUnaryReactor, v1::RenewLeaseRequest, v1::RenewLeaseResponse> {
 public:
  RenewCall(const Host& host, Context& context, const v1::RenewLeaseRequest& request,
            v1::RenewLeaseResponse& response)
      : PacedCall(host.gate, host.heartbeats, context),
        host_(host),
        request_(request),
        response_(response) {}

 private:
  absl::StatusOr<Progress> Step(v1::RenewLeaseResponse& /*unused*/) override {
    Leases& leases = host_.universe.leases();
    const LeaseId lease{request_.lease()};
    if (!vigil_) {
      WK_ASSIGN_OR_RETURN(const milliseconds time, leases.Renew(lease));
      vigil_.emplace(host_, lease, time / 3, poker());
    }
    WK_ASSIGN_OR_RETURN(const std::optional<LeaseNews> news,
                        leases.News(lease, request_.version(), vigil_->over()));
    if (!news) return Progress::kWait;
    ToWire(*news, response_);
    return Progress::kSendAndFinish;
  }

  const Host& host_;
  const v1::RenewLeaseRequest& request_;
  v1::RenewLeaseResponse& response_;
  std::optional<Vigil> vigil_;
};

class ClaimCall final : public PacedStream<v1::ClaimRequest, v1::LoadResponse> {
 public:
  ClaimCall(const Host& host, Context& context, const v1::ClaimRequest& request)
      : PacedStream(host.gate, host.writes, context), host_(host), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::LoadResponse& response) override {
    if (!cursor_) {
      WK_ASSIGN_OR_RETURN(const ClaimRequest request, FromWire(request_));
      if (request.load) WK_RETURN_IF_ERROR(CheckEncoding(request_.encoding()));
      if (request_.wait_millis() > 600'000)
        return Invalid("wait_millis: is beyond the limit of 600,000");
      WK_RETURN_IF_ERROR(Charge(2 * request.targets.size() * sizeof(Address)));
      if (!vigil_)
        vigil_.emplace(host_, request.lease, milliseconds(request_.wait_millis()), poker());
      WK_ASSIGN_OR_RETURN(LoadCursor cursor, host_.universe.StartClaim(request));
      if (cursor.any_refused() && request.mode != ClaimMode::kTry && !vigil_->over())
        return Progress::kWait;
      cursor_ = std::move(cursor);
    }
    EncodeObjects(*cursor_, request_.encoding(), response);
    return cursor_->done() ? Progress::kSendAndFinish : Progress::kSend;
  }

  const Host& host_;
  const v1::ClaimRequest& request_;
  std::optional<LoadCursor> cursor_;
  std::optional<Vigil> vigil_;
};

class ShareCall final : public PacedStream<v1::ShareRequest, v1::ShareResponse> {
 public:
  ShareCall(const Host& host, Context& context, const v1::ShareRequest& request)
      : PacedStream(host.gate, host.streams, context), host_(host), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::ShareResponse& response) override {
    WK_RETURN_IF_ERROR(Charge(2 * request_.ByteSizeLong()));
    WK_ASSIGN_OR_RETURN(ShareRequest request, FromWire(request_));
    WK_ASSIGN_OR_RETURN(ShareNews news, host_.universe.Share(std::move(request), {}));
    ToWire(std::move(news), response);
    return Progress::kSendAndFinish;
  }

  const Host& host_;
  const v1::ShareRequest& request_;
};

class LeasesService final : public v1::Leases::CallbackService {
 public:
  explicit LeasesService(const Host& host) : host_(host) {}

  grpc::ServerUnaryReactor* OpenLease(Context* context, const v1::OpenLeaseRequest* request,
                                      v1::OpenLeaseResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      const milliseconds time = request->timeout_millis() == 0
                                    ? kDefaultLeaseTime
                                    : milliseconds(request->timeout_millis());
      WK_ASSIGN_OR_RETURN(
          const LeaseId id,
          host_.universe.OpenLease({request->holder(), time, request->takes_deliveries()}, {}));
      response->set_lease(static_cast<uint64_t>(id));
      return absl::OkStatus();
    });
  }

  grpc::ServerUnaryReactor* RenewLease(Context* context, const v1::RenewLeaseRequest* request,
                                       v1::RenewLeaseResponse* response) override {
    return (new RenewCall(host_, *context, *request, *response))->Start();
  }

  grpc::ServerUnaryReactor* CloseLease(Context* context, const v1::CloseLeaseRequest* request,
                                       v1::CloseLeaseResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request,
                  [=, this] { return host_.universe.CloseLease(LeaseId{request->lease()}); });
  }

  grpc::ServerWriteReactor<v1::LoadResponse>* Claim(Context* context,
                                                    const v1::ClaimRequest* request) override {
    return (new ClaimCall(host_, *context, *request))->Start();
  }

  grpc::ServerWriteReactor<v1::ShareResponse>* Share(Context* context,
                                                     const v1::ShareRequest* request) override {
    return (new ShareCall(host_, *context, *request))->Start();
  }

  grpc::ServerUnaryReactor* ListClaims(Context* context, const v1::ListClaimsRequest* request,
                                       v1::ListClaimsResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const ClaimPageRequest query, ParseClaimPage(request->page()));
      const ClaimPage page = host_.universe.leases().List(query);
      ToWire(page, *response);
      if (page.more) response->set_next_page(ClaimPageAfter(*response));
      return absl::OkStatus();
    });
  }

  grpc::ServerUnaryReactor* RevokeClaims(Context* context, const v1::RevokeClaimsRequest* request,
                                         v1::RevokeClaimsResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      RevokeRequest revoke;
      WK_ASSIGN_OR_RETURN(revoke.targets, FromWire(request->targets()));
      for (const uint64_t id : request->leases()) revoke.leases.push_back(LeaseId{id});
      WK_ASSIGN_OR_RETURN(const uint64_t ended, host_.universe.Revoke(revoke));
      response->set_claims_ended(ended);
      return absl::OkStatus();
    });
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewLeasesService(const Host& host) {
  return std::make_unique<LeasesService>(host);
}

}  // namespace worldkeep
