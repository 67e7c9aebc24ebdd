#include "absl/strings/numbers.h"
#include "worldkeep/proto/admin.grpc.pb.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/definitions.h"
#include "worldkeep/storage/internal/remains.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

// A stream, so that a large object can go in fragments.
class ExamineCall final : public PacedStream<v1::ExamineRequest, v1::ExamineResponse> {
 public:
  ExamineCall(const Host& host, Context& context, const v1::ExamineRequest& request)
      : PacedStream(host.gate, host.loads, context), universe_(host.universe), request_(request) {}

 private:
  absl::StatusOr<Progress> Step(v1::ExamineResponse& response) override {
    WK_ASSIGN_OR_RETURN(const Address address, FromWire(request_.address()));
    WK_ASSIGN_OR_RETURN(Remains remains, RemainsOf(universe_.feed().moment(), address));
    std::vector<Record> lost;
    lost.reserve(remains.lost.size());
    for (const RecordId id : remains.lost) lost.push_back({id, {}});
    if (remains.revision != Revision()) ToWire(remains.revision, *response.mutable_revision());
    if (!remains.records.empty()) ToWire(std::move(remains.records), *response.mutable_whole());
    if (!lost.empty()) ToWire(std::move(lost), *response.mutable_lost());
    if (!remains.earlier.empty()) ToWire(std::move(remains.earlier), *response.mutable_earlier());
    response.set_earlier_until_unix_micros(UnixMicros(remains.earlier_until));
    return Progress::kSendAndFinish;
  }

  Universe& universe_;
  const v1::ExamineRequest& request_;
};

class UpkeepService final : public v1::Upkeep::CallbackService {
 public:
  explicit UpkeepService(const Host& host) : host_(host) {}

  Reactor* ListPublished(Context* context, const v1::ListPublishedRequest* request,
                         v1::ListPublishedResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this] {
      constexpr size_t kPageBytes = size_t{1} << 20;
      const std::vector<PublishedComponent> all =
          host_.universe.feed().moment()->definitions->List();
      size_t next = 0;  // a page is named by the position of its first entry
      if (!request->page().empty() && !absl::SimpleAtoi(request->page(), &next))
        return Invalid("page: is not a next_page of ListPublished");
      for (size_t bytes = 0; next < all.size() && bytes < kPageBytes; ++next) {
        auto& component = *response->add_components();
        ToWire(all[next], component);
        bytes += component.ByteSizeLong();
      }
      if (next < all.size()) response->set_next_page(std::to_string(next));
      return absl::OkStatus();
    });
  }

  Reactor* CheckFiles(Context* context, const v1::CheckFilesRequest* request,
                      v1::CheckFilesResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const std::vector<std::string> damaged, host_.universe.CheckFiles());
      response->mutable_damaged()->Add(damaged.begin(), damaged.end());
      return absl::OkStatus();
    });
  }

  Reactor* RebuildFiles(Context* context, const v1::RebuildFilesRequest* request,
                        v1::RebuildFilesResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const RebuildReport report, host_.universe.RebuildFiles());
      response->mutable_kept()->Add(report.kept.begin(), report.kept.end());
      response->set_lost_history(report.lost_history);
      return absl::OkStatus();
    });
  }

  grpc::ServerWriteReactor<v1::ExamineResponse>* Examine(
      Context* context, const v1::ExamineRequest* request) override {
    return (new ExamineCall(host_, *context, *request))->Start();
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewUpkeepService(const Host& host) {
  return std::make_unique<UpkeepService>(host);
}

}  // namespace worldkeep
