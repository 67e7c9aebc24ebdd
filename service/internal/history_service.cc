#include "worldkeep/proto/history.grpc.pb.h"
#include "worldkeep/proto/internal/history_wire.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/paging.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/blame.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

class HistoryService final : public v1::History::CallbackService {
 public:
  explicit HistoryService(const Host& host) : host_(host) {}

  Reactor* Resolve(Context* context, const v1::ResolveRequest* request,
                   v1::ResolveResponse* response) override {
    return Answer(host_.gate, request->hold() ? host_.writes : host_.loads, context, request,
                  [=, this]() -> absl::Status {
                    WK_ASSIGN_OR_RETURN(const ResolveRequest query, FromWire(*request));
                    WK_ASSIGN_OR_RETURN(const Point point, host_.universe.Resolve(query));
                    ToWire(point, *response->mutable_point());
                    response->set_hold(point.hold);
                    return absl::OkStatus();
                  });
  }

  Reactor* ReleaseHold(Context* context, const v1::ReleaseHoldRequest* request,
                       v1::ReleaseHoldResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request,
                  [=, this] { return host_.universe.Release(request->hold()); });
  }

  Reactor* ReadLog(Context* context, const v1::ReadLogRequest* request,
                   v1::ReadLogResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const LogQuery query, FromWire(*request));
      WK_ASSIGN_OR_RETURN(const LogPage page, host_.universe.Log(query));
      ToWire(page, *response);
      return absl::OkStatus();
    });
  }

  Reactor* Blame(Context* context, const v1::BlameRequest* request,
                 v1::BlameResponse* response) override {
    return Answer(host_.gate, host_.past_loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const BlamePage page,
                          worldkeep::Blame(host_.universe.feed().moment(),
                                           {request->world(), FromWire(request->position()),
                                            request->up_to_revision_number(), request->limit()}));
      ToWire(page, *response);
      return absl::OkStatus();
    });
  }

  Reactor* CreateSnapshot(Context* context, const v1::CreateSnapshotRequest* request,
                          v1::CreateSnapshotResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const SnapshotInfo made,
                          host_.universe.CreateSnapshot(FromWire(*request)));
      ToWire(made, *response->mutable_snapshot());
      return absl::OkStatus();
    });
  }

  Reactor* ListSnapshots(Context* context, const v1::ListSnapshotsRequest* request,
                         v1::ListSnapshotsResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const std::vector<SnapshotInfo> all, host_.universe.ListSnapshots());
      return FillPage(all, request->page(), *response, *response->mutable_snapshots(),
                      [](const SnapshotInfo& each, v1::Snapshot& out) { ToWire(each, out); });
    });
  }

  Reactor* DeleteSnapshot(Context* context, const v1::DeleteSnapshotRequest* request,
                          v1::DeleteSnapshotResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request,
                  [=, this] { return host_.universe.DeleteSnapshot(request->name()); });
  }

  Reactor* DescribeHistory(Context* context, const v1::DescribeHistoryRequest* request,
                           v1::DescribeHistoryResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this] {
      const HistoryInfo history = host_.universe.DescribeHistory();
      ToWire(history.limits, *response->mutable_limits());
      ToWire(history.oldest, *response->mutable_oldest());
      response->set_bytes(history.bytes);
      response->set_pinned_bytes(history.pinned_bytes);
      return absl::OkStatus();
    });
  }

  Reactor* LimitHistory(Context* context, const v1::LimitHistoryRequest* request,
                        v1::LimitHistoryResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      // One that was left out would read as 0, and drop nearly all of history.
      const v1::HistoryLimits& limits = request->limits();
      if (!limits.has_max_age_seconds() || !limits.has_max_bytes())
        return Invalid("give both limits; DescribeHistory has the present ones");
      return host_.universe.LimitHistory(FromWire(limits));
    });
  }

  Reactor* Compact(Context* context, const v1::CompactRequest* request,
                   v1::CompactResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      std::optional<OwnerId> world;
      if (!request->world().empty()) {
        const std::shared_ptr<const Moment> now = host_.universe.feed().moment();
        WK_ASSIGN_OR_RETURN(const Owner* owner, now->FindOwner(true, request->world()));
        world = owner->id;
      }
      if (request->dense())
        WK_RETURN_IF_ERROR(
            host_.universe.Repack(world, [context] { return context->IsCancelled(); }));
      return host_.universe.Compact(world);
    });
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewHistoryService(const Host& host) {
  return std::make_unique<HistoryService>(host);
}

}  // namespace worldkeep
