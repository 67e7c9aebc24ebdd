#include "worldkeep/chunks/internal/history/past_reader.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/proto/admin.grpc.pb.h"
#include "worldkeep/proto/internal/admin_wire.h"
#include "worldkeep/proto/internal/history_wire.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/paging.h"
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
      return FillPage(
          host_.universe.feed().moment()->definitions->List(), request->page(), *response,
          *response->mutable_components(),
          [](const PublishedComponent& each, auto& out) { ToWire(each, out); }, size_t{1} << 20);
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

  Reactor* RankHolders(Context* context, const v1::RankHoldersRequest* request,
                       v1::RankHoldersResponse* response) override {
    return Answer(host_.gate, host_.past_loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const Scope scope, FromWire(request->scope()));
      WK_ASSIGN_OR_RETURN(const UniverseInfo then,
                          host_.universe.DescribeAsOf(FromWire(request->as_of())));
      WK_ASSIGN_OR_RETURN(const auto reader,
                          PastReader::Open(host_.universe, When(then.revision.number)));
      WK_ASSIGN_OR_RETURN(
          const Ranking ranking,
          worldkeep::RankHolders(*reader, {scope, request->pattern(), request->limit()},
                                 [context] { return context->IsCancelled(); }));
      ToWire(ranking, *response);
      CutToFit(*response, *response->mutable_holders(),
               [](const auto& holder) { return holder.ByteSizeLong(); });
      return absl::OkStatus();
    });
  }

  Reactor* FindPlayers(Context* context, const v1::FindPlayersRequest* request,
                       v1::FindPlayersResponse* response) override {
    return Answer(host_.gate, host_.past_loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const FoundPlayers found,
                          host_.universe.FindPlayersAsOf(FromWire(request->as_of()),
                                                         {request->player(), request->group()}));
      ToWire(found.players, *response->mutable_players());
      response->set_unread(Printable(found.unread));
      return absl::OkStatus();
    });
  }

  Reactor* ReadSettings(Context* context, const v1::ReadSettingsRequest* request,
                        v1::ReadSettingsResponse* response) override {
    return Answer(host_.gate, host_.loads, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const Settings settings, host_.universe.ReadSettings());
      ToWire(settings, *response->mutable_settings());
      return absl::OkStatus();
    });
  }

  Reactor* RestoreSettings(Context* context, const v1::RestoreSettingsRequest* request,
                           v1::RestoreSettingsResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      const v1::HistoryLimits& limits = request->settings().limits();
      if (!limits.has_max_age_seconds() || !limits.has_max_bytes())
        return Invalid("give both limits; ReadSettings has the present ones");
      return host_.universe.RestoreSettings(FromWire(request->settings()));
    });
  }

  Reactor* NoteRepository(Context* context, const v1::NoteRepositoryRequest* request,
                          v1::NoteRepositoryResponse* /*response*/) override {
    return Answer(host_.gate, host_.writes, context, request,
                  [=, this] { return host_.universe.NoteRepository(request->place()); });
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
