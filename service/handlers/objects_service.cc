#include "service/calls/routes.h"
#include "service/encodings/decode_write.h"
#include "service/encodings/encodings.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "wire/wire.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {
namespace {

class LoadCall final : public HandlerOf<v1::LoadRequest, v1::LoadResponse> {
 public:
  LoadCall(Call& call, const Request& request) : call_(call), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::LoadResponse& response) override {
    if (!cursor_) {
      WK_ASSIGN_OR_RETURN(form_, Form::Of(request_.encoding(), request_.only()));
      WK_ASSIGN_OR_RETURN(Selection selection, FromWire(request_));
      WK_ASSIGN_OR_RETURN(
          cursor_, call_.universe().StartLoad(std::move(selection), FromWire(request_.as_of())));
      cursor_->HidePrivateFiles(call_.bearer().Needs(Role::kAdmin, kPrivateFile));
      call_.Keep(cursor_->size() * sizeof(Address));
      call_.FreeRequest();
    }
    EncodeObjects(*cursor_, form_, response);
    return cursor_->done() ? Progress::kSendAndFinish : Progress::kSend;
  }

  Call& call_;
  const v1::LoadRequest& request_;  // until there is a cursor
  Form form_;
  std::optional<LoadCursor> cursor_;
};

absl::Status OnList(Call& call, const v1::ListRequest& request, v1::ListResponse& response) {
  WK_ASSIGN_OR_RETURN(const ListRequest query, FromWire(request));
  WK_ASSIGN_OR_RETURN(const Listing listing,
                      call.universe().ListAsOf(FromWire(request.as_of()), query));
  ToWire(listing, response);
  return absl::OkStatus();
}

absl::Status OnCommit(Call& call, const v1::CommitRequest& request, v1::CommitResponse& response) {
  CommitRefusal refusal;
  absl::StatusOr<CommitRequest> commit = DecodeCommit(request, refusal);
  absl::Status status =
      commit.ok()
          ? SetRevision(call.universe().CommitOrExplain(*std::move(commit), refusal), response)
          : commit.status();
  if (status.ok() || IsTransient(status)) return status;
  v1::Refusal detail;
  if (refusal.object) ToWire(*refusal.object, *detail.mutable_address());
  detail.set_reason(static_cast<v1::Refusal::Reason>(refusal.reason));
  if (detail.ByteSizeLong() > 0) call.Explain(detail);
  return status;
}

absl::Status OnPublish(Call& call, const v1::PublishRequest& request,
                       v1::PublishResponse& /*response*/) {
  std::vector<PublishedComponent> components;
  for (const auto& each : request.components()) {
    WK_ASSIGN_OR_RETURN(components.emplace_back(), FromWire(each));
    if (call.bearer().access.limited()) components.back().access = call.bearer().access;
  }
  return call.universe().Publish(components);
}

}  // namespace

void AddObjectRoutes(Routes& routes) {
  routes.Add<LoadCall>(Lane::kRead).lane_of = [](const Route::Message& request) {
    const Revision as_of = FromWire(static_cast<const v1::LoadRequest&>(request).as_of());
    return as_of == Revision() ? Lane::kRead : Lane::kBulkRead;
  };
  routes.Add(Lane::kRead, OnList);
  routes.Add(Lane::kWrite, OnCommit);
  routes.Add(Lane::kWrite, OnPublish);
}

}  // namespace worldkeep
