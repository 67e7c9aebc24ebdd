// The calls of a RemoteStore that are about leases and streams.
#include "chunks/names.h"
#include "client/remote_store.h"
#include "client/rpc_client.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "util/text.h"
#include "wire/live_wire.h"
#include "worldkeep/proto/live.grpc.pb.h"

namespace worldkeep {
namespace {

using Leases = v1::Leases::Stub;
using Streams = v1::Streams::Stub;

class RemoteViewStream final : public ViewStream {
 public:
  RemoteViewStream(RpcClient& client, const std::stop_token& stop)
      : attempt_(client, stop, std::nullopt),
        stream_(client.stub<Streams>().WatchViews(attempt_.context())) {}
  ~RemoteViewStream() override { attempt_.context()->TryCancel(); }

  void Move(ViewRequest request) override {
    request.world = Printable(request.world);
    v1::WatchViewsRequest message;
    ToWire(request, message);
    const MutexLock lock(mutex_);
    if (!finished_) stream_->Write(message);
  }

  absl::StatusOr<ViewBatch> Next() override {
    WK_ASSIGN_OR_RETURN(auto response, ReadWhole<v1::WatchViewsResponse>(*stream_));
    if (response) return FromWire(*std::move(response));
    const MutexLock lock(mutex_);
    finished_ = true;
    WK_RETURN_IF_ERROR(attempt_.StatusOf(stream_->Finish()));
    return Unavailable("the stream ended");
  }

 private:
  RpcClient::Attempt attempt_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::WatchViewsRequest, v1::WatchViewsResponse>> stream_;
  Mutex mutex_;  // keeps writing and finishing apart
  bool finished_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace

absl::StatusOr<LeaseId> RemoteStore::OpenLease(const LeaseRequest& lease,
                                               const std::stop_token& stop) {
  WK_RETURN_IF_ERROR(CheckLeaseTime(lease.time));
  v1::OpenLeaseRequest request;
  request.set_holder(Printable(lease.holder));
  request.set_timeout_millis(lease.time.count());
  request.set_takes_deliveries(lease.takes_deliveries);
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&Leases::OpenLease, request, stop));
  return LeaseId{response.lease()};
}

absl::StatusOr<LeaseStatus> RemoteStore::RenewLease(LeaseId lease, uint64_t known,
                                                    const std::stop_token& stop) {
  constexpr std::chrono::minutes kLongestWait(4);
  v1::RenewLeaseRequest request;
  request.set_lease(static_cast<uint64_t>(lease));
  request.set_version(known);
  WK_ASSIGN_OR_RETURN(const auto response,
                      known == 0 ? client_->Repeatable(&Leases::RenewLease, request, stop)
                                 : client_->Once(&Leases::RenewLease, request, stop, kLongestWait));
  return FromWire(response);
}

absl::Status RemoteStore::CloseLease(LeaseId lease) {
  v1::CloseLeaseRequest request;
  request.set_lease(static_cast<uint64_t>(lease));
  return client_->Once(&Leases::CloseLease, request, {}, std::chrono::seconds(3)).status();
}

absl::StatusOr<Revision> RemoteStore::Claim(const ClaimRequest& claim, const std::stop_token& stop,
                                            const Sink& sink) {
  v1::ClaimRequest request;
  ToWire(claim, request);
  return client_->ReadObjects(&Leases::Claim, request, true, stop, sink);
}

absl::StatusOr<ClaimPage> RemoteStore::ListClaims(const ClaimPageRequest& query) {
  WK_ASSIGN_OR_RETURN(const auto response, client_->AllPages(&Leases::ListClaims));
  WK_ASSIGN_OR_RETURN(ClaimPage all, FromWire(response));
  std::erase_if(all.leases, [&](const LeaseInfo& lease) {
    return query.after_claim || lease.id <= query.after_lease;
  });
  std::erase_if(all.claims, [&](const ClaimInfo& claim) {
    return query.after_claim && claim.target <= *query.after_claim;
  });
  return all;
}

absl::StatusOr<uint64_t> RemoteStore::Revoke(const RevokeRequest& revoke) {
  v1::RevokeClaimsRequest request;
  ToWire(revoke.targets, *request.mutable_targets());
  for (const LeaseId id : revoke.leases) request.add_leases(static_cast<uint64_t>(id));
  WK_ASSIGN_OR_RETURN(const auto response, client_->Once(&Leases::RevokeClaims, request));
  return response.claims_ended();
}

absl::StatusOr<ShareUpdate> RemoteStore::Share(ShareRequest share, const std::stop_token& stop) {
  constexpr std::chrono::seconds kTimeout(10);
  v1::ShareRequest request;
  ToWire(std::move(share), request);
  absl::StatusOr<ShareUpdate> update = Unavailable("the stream ended");
  WK_RETURN_IF_ERROR(client_->ReadAll(&Leases::Share, request, stop, kTimeout,
                                      [&update](const v1::ShareResponse& response) {
                                        update = FromWire(response);
                                        return update.status();
                                      }));
  return update;
}

std::unique_ptr<ViewStream> RemoteStore::WatchViews(const std::stop_token& stop) {
  return std::make_unique<RemoteViewStream>(*client_, stop);
}

absl::Status RemoteStore::WatchTicking(const TickingQuery& query, const std::stop_token& stop,
                                       const std::function<absl::Status(TickingUpdate)>& sink) {
  WK_RETURN_IF_ERROR(CheckName("world", query.world));
  v1::WatchTickingRequest request;
  ToWire(query, request);
  WK_RETURN_IF_ERROR(
      client_->ReadAll(&Streams::WatchTicking, request, stop, std::nullopt,
                       [&](const v1::WatchTickingResponse& response) -> absl::Status {
                         WK_ASSIGN_OR_RETURN(TickingUpdate update, FromWire(response));
                         return sink(std::move(update));
                       }));
  return Unavailable("the stream ended");
}

}  // namespace worldkeep
