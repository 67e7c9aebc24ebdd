#include "service/calls/routes.h"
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

constexpr size_t kBytesOfWatchedColumn = 128;

class ViewsCall final : public HandlerOf<v1::WatchViewsRequest, v1::WatchViewsResponse> {
 public:
  ViewsCall(Call& call, const Request& first)
      : call_(call),
        world_(first.world()),
        as_of_(FromWire(first.as_of())),
        encoding_(first.encoding()),
        cursor_(call.universe().feed(), call.waker()) {
    Receive(first);
  }

  void Receive(const Message& message) final {
    ViewRequest request = FromWire(static_cast<const Request&>(message));
    // It may replace the first request before the cursor has taken that up.
    request.world = world_;
    request.as_of = as_of_;
    request.kept_payloads = encoding_ != v1::ENCODING_PACKED;
    cursor_.Move(std::move(request));
  }

 private:
  absl::StatusOr<Progress> Step(v1::WatchViewsResponse& response) override {
    WK_RETURN_IF_ERROR(CheckEncoding(encoding_));
    WK_ASSIGN_OR_RETURN(std::optional<ViewBatch> batch, cursor_.Next());
    if (!batch) return Progress::kWait;
    call_.Keep(cursor_.columns() * kBytesOfWatchedColumn);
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

  Call& call_;
  const std::string world_;
  const Revision as_of_;
  const v1::Encoding encoding_;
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

void AddStreamRoutes(Routes& routes) {
  routes.Add<ViewsCall>(Lane::kRead);
  routes.Add<TickingCall>(Lane::kRead);
}

}  // namespace worldkeep
