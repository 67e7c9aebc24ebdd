#include "worldkeep/proto/internal/live_wire.h"
#include "worldkeep/proto/live.grpc.pb.h"
#include "worldkeep/service/internal/encodings.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/ticking_cursor.h"
#include "worldkeep/storage/internal/universe.h"
#include "worldkeep/storage/internal/view_cursor.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;
using ViewsReactor = grpc::ServerBidiReactor<v1::WatchViewsRequest, v1::WatchViewsResponse>;

constexpr size_t kBytesOfWatchedColumn = 128;

class ViewsCall final
    : public PacedStream<v1::WatchViewsRequest, v1::WatchViewsResponse, ViewsReactor> {
 public:
  ViewsCall(const Host& host, Context& context)
      : PacedStream(host.gate, host.streams, context), cursor_(host.universe.feed(), poker()) {
    if (admitted()) StartRead(&request_);
  }

  // A caller that has no more to say keeps its last views.
  void OnReadDone(bool ok) override {
    if (!ok) return;
    if (!started_) {
      world_ = request_.world();
      encoding_ = request_.encoding();
      as_of_ = FromWire(request_.as_of());
      started_ = true;
    }
    ViewRequest request = FromWire(std::exchange(request_, {}));
    // It may replace the first request before the cursor has taken that up.
    request.world = world_;
    request.as_of = as_of_;
    request.kept_payloads = encoding_ != v1::ENCODING_PACKED;
    cursor_.Move(std::move(request));
    StartRead(&request_);  // only now, or the next request could overtake this one
  }

 private:
  absl::StatusOr<Progress> Step(v1::WatchViewsResponse& response) override {
    if (!started_) return Progress::kWait;
    WK_RETURN_IF_ERROR(CheckEncoding(encoding_));
    WK_ASSIGN_OR_RETURN(std::optional<ViewBatch> batch, cursor_.Next());
    if (!batch) return Progress::kWait;
    WK_RETURN_IF_ERROR(Charge(cursor_.columns() * kBytesOfWatchedColumn));
    ToWire(*batch, response);
    for (ColumnUpdate& column : batch->columns) {
      const ColumnPos position = column.object.address.column;
      const bool present = column.object.status.ok();
      auto& update = *response.add_columns();
      EncodeUpdate(std::move(column), encoding_, update);
      if (present && !update.object().has_content()) cursor_.NoteFailed(position);
    }
    return Progress::kSend;
  }

  v1::WatchViewsRequest request_;
  std::atomic<bool> started_ = false;  // the next three are set before it, and never again
  std::string world_;
  v1::Encoding encoding_{};
  Revision as_of_;
  ViewCursor cursor_;
};

class TickingCall final : public PacedStream<v1::WatchTickingRequest, v1::WatchTickingResponse> {
 public:
  TickingCall(const Host& host, Context& context, const v1::WatchTickingRequest& request)
      : PacedStream(host.gate, host.streams, context),
        cursor_(host.universe.feed(), FromWire(request), poker()) {}

 private:
  absl::StatusOr<Progress> Step(v1::WatchTickingResponse& response) override {
    WK_ASSIGN_OR_RETURN(const std::optional<TickingUpdate> update, cursor_.Next());
    if (!update) return Progress::kWait;
    ToWire(*update, response);
    return Progress::kSend;
  }

  TickingCursor cursor_;
};

class StreamsService final : public v1::Streams::CallbackService {
 public:
  explicit StreamsService(const Host& host) : host_(host) {}

  ViewsReactor* WatchViews(Context* context) override {
    return (new ViewsCall(host_, *context))->Start();
  }

  grpc::ServerWriteReactor<v1::WatchTickingResponse>* WatchTicking(
      Context* context, const v1::WatchTickingRequest* request) override {
    return (new TickingCall(host_, *context, *request))->Start();
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewStreamsService(const Host& host) {
  return std::make_unique<StreamsService>(host);
}

}  // namespace worldkeep
