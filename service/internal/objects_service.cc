#include "worldkeep/chunks/internal/priority.h"
#include "worldkeep/proto/worldkeep.grpc.pb.h"
#include "worldkeep/service/internal/decode_write.h"
#include "worldkeep/service/internal/encodings.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;

bool IsOfPast(const v1::LoadRequest& request) { return FromWire(request.as_of()) != Revision(); }

class LoadCall final : public PacedStream<v1::LoadRequest, v1::LoadResponse> {
 public:
  LoadCall(const Host& host, Context& context, const v1::LoadRequest& request)
      : PacedStream(host.gate, IsOfPast(request) ? host.past_loads : host.loads, context),
        universe_(host.universe),
        request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::LoadResponse& response) override {
    if (IsOfPast(request_)) YieldToGames();
    if (!cursor_) {
      WK_RETURN_IF_ERROR(CheckEncoding(request_.encoding()));
      WK_ASSIGN_OR_RETURN(Selection selection, FromWire(request_));
      WK_ASSIGN_OR_RETURN(cursor_,
                          universe_.StartLoad(std::move(selection), FromWire(request_.as_of())));
      WK_RETURN_IF_ERROR(Charge(2 * cursor_->size() * sizeof(Address)));
    }
    EncodeObjects(*cursor_, request_.encoding(), response);
    return cursor_->done() ? Progress::kSendAndFinish : Progress::kSend;
  }

  Universe& universe_;
  const v1::LoadRequest& request_;
  std::optional<LoadCursor> cursor_;
};

class ObjectsService final : public v1::Objects::CallbackService {
 public:
  explicit ObjectsService(const Host& host) : host_(host) {}

  grpc::ServerWriteReactor<v1::LoadResponse>* Load(Context* context,
                                                   const v1::LoadRequest* request) override {
    return (new LoadCall(host_, *context, *request))->Start();
  }

  grpc::ServerUnaryReactor* List(Context* context, const v1::ListRequest* request,
                                 v1::ListResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const ListRequest query, FromWire(*request));
      WK_ASSIGN_OR_RETURN(const Listing listing,
                          host_.universe.ListAsOf(FromWire(request->as_of()), query));
      ToWire(listing, *response);
      return absl::OkStatus();
    });
  }

  grpc::ServerUnaryReactor* Commit(Context* context, const v1::CommitRequest* request,
                                   v1::CommitResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(CommitRequest commit, DecodeCommit(*request));
      return SetRevision(host_.universe.Commit(std::move(commit)), *response);
    });
  }

  grpc::ServerUnaryReactor* Publish(Context* context, const v1::PublishRequest* request,
                                    v1::PublishResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      std::vector<PublishedComponent> components;
      for (const auto& each : request->components()) {
        WK_ASSIGN_OR_RETURN(components.emplace_back(), FromWire(each));
      }
      return host_.universe.Publish(components);
    });
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewObjectsService(const Host& host) {
  return std::make_unique<ObjectsService>(host);
}

}  // namespace worldkeep
