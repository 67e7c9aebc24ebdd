#include "worldkeep/service/internal/services.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/service/internal/encodings.h"
#include "worldkeep/service/internal/load_stream.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

// Work whose call was cancelled, or passed its deadline, while it waited is not started.
grpc::ServerUnaryReactor* Answer(grpc::CallbackServerContext* context, Executor& executor,
                                 std::function<absl::Status()> work) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  executor.Execute([context, reactor, work = std::move(work)] {
    reactor->Finish(context->IsCancelled() ? grpc::Status::CANCELLED : ToWire(work()));
  });
  return reactor;
}

absl::StatusOr<Uuid> ReadRequestId(const std::string& bytes) {
  if (bytes.empty()) return Uuid();
  if (bytes.size() != sizeof(Uuid))
    return Invalid("request_id: has {} bytes, not 16", bytes.size());
  return Uuid::FromBytes(bytes);
}

template <class Response>
absl::Status SetRevision(const absl::StatusOr<Revision>& revision, Response* response) {
  if (revision.ok()) ToWire(*revision, *response->mutable_revision());
  return revision.status();
}

}  // namespace

grpc::ServerWriteReactor<v1::LoadResponse>* ObjectsService::Load(
    grpc::CallbackServerContext* context, const v1::LoadRequest* request) {
  return StartLoadStream(universe_, reads_, *context, *request);
}

grpc::ServerUnaryReactor* ObjectsService::List(grpc::CallbackServerContext* context,
                                               const v1::ListRequest* request,
                                               v1::ListResponse* response) {
  return Answer(context, reads_, [this, request, response]() -> absl::Status {
    WK_ASSIGN_OR_RETURN(const ListRequest query, FromWire(*request));
    WK_ASSIGN_OR_RETURN(const Listing listing, universe_.List(query));
    ToWire(listing, *response);
    return absl::OkStatus();
  });
}

grpc::ServerUnaryReactor* ObjectsService::Commit(grpc::CallbackServerContext* context,
                                                 const v1::CommitRequest* request,
                                                 v1::CommitResponse* response) {
  return Answer(context, writes_, [this, context, request, response]() -> absl::Status {
    CommitRequest commit{request->author(), {}};
    WK_ASSIGN_OR_RETURN(commit.id, ReadRequestId(request->request_id()));
    // Asked first, because decoding a write that edits an object reads it, and finds it changed.
    WK_ASSIGN_OR_RETURN(const std::optional<Revision> applied, universe_.FindCommit(commit.id));
    if (applied) return SetRevision(*applied, response);
    CommitSize size;
    for (const v1::Write& write : request->writes()) {
      WK_ASSIGN_OR_RETURN(commit.writes.emplace_back(), DecodeWrite(write, universe_));
      size.Add(commit.writes.back());
      WK_RETURN_IF_ERROR(size.Check());
      if (context->IsCancelled()) return absl::CancelledError();
    }
    return SetRevision(universe_.Commit(std::move(commit)), response);
  });
}

// This one reads only memory, so it answers where it is called.
grpc::ServerUnaryReactor* WorldsService::ListWorlds(grpc::CallbackServerContext* context,
                                                    const v1::ListWorldsRequest* /*request*/,
                                                    v1::ListWorldsResponse* response) {
  const absl::StatusOr<UniverseInfo> universe = universe_.Describe();
  if (universe.ok()) {
    ToWire(universe->revision, *response->mutable_revision());
    for (const WorldInfo& world : universe->worlds) ToWire(world, *response->add_worlds());
    for (const std::string& group : universe->groups) response->add_groups(group);
  }
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(ToWire(universe.status()));
  return reactor;
}

grpc::ServerUnaryReactor* WorldsService::CreateWorld(grpc::CallbackServerContext* context,
                                                     const v1::CreateWorldRequest* request,
                                                     v1::CreateWorldResponse* response) {
  return Answer(context, writes_, [this, request, response] {
    return SetRevision(universe_.CreateWorld(FromWire(request->world()), request->author()),
                       response);
  });
}

grpc::ServerUnaryReactor* WorldsService::MarkWorld(grpc::CallbackServerContext* context,
                                                   const v1::MarkWorldRequest* request,
                                                   v1::MarkWorldResponse* response) {
  return Answer(context, writes_, [this, request, response] {
    return SetRevision(
        universe_.MarkWorld(request->world(), request->incomplete(), request->author()), response);
  });
}

grpc::ServerUnaryReactor* WorldsService::DeleteWorld(grpc::CallbackServerContext* context,
                                                     const v1::DeleteWorldRequest* request,
                                                     v1::DeleteWorldResponse* response) {
  return Answer(context, writes_, [this, request, response] {
    return SetRevision(universe_.DeleteWorld(request->world(), request->author()), response);
  });
}

}  // namespace worldkeep
