#include "worldkeep/proto/worldkeep.grpc.pb.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;

class WorldsService final : public v1::Worlds::CallbackService {
 public:
  explicit WorldsService(const Host& host) : host_(host) {}

  // This reads only memory, and clients use it to see whether the service is there.
  grpc::ServerUnaryReactor* ListWorlds(Context* context, const v1::ListWorldsRequest* request,
                                       v1::ListWorldsResponse* response) override {
    return Answer(host_.gate, host_.heartbeats, context, request, [=, this]() -> absl::Status {
      WK_ASSIGN_OR_RETURN(const UniverseInfo universe, host_.universe.Describe());
      for (const WorldInfo& world : universe.worlds) ToWire(world, *response->add_worlds());
      for (const std::string& group : universe.groups) response->add_groups(group);
      return SetRevision(universe.revision, *response);
    });
  }

  grpc::ServerUnaryReactor* CreateWorld(Context* context, const v1::CreateWorldRequest* request,
                                        v1::CreateWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      return SetRevision(host_.universe.CreateWorld(FromWire(request->world()), request->author()),
                         *response);
    });
  }

  grpc::ServerUnaryReactor* MarkWorld(Context* context, const v1::MarkWorldRequest* request,
                                      v1::MarkWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      return SetRevision(
          host_.universe.MarkWorld(request->world(), request->incomplete(), request->author()),
          *response);
    });
  }

  grpc::ServerUnaryReactor* DeleteWorld(Context* context, const v1::DeleteWorldRequest* request,
                                        v1::DeleteWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      return SetRevision(host_.universe.DeleteWorld(request->world(), request->author()),
                         *response);
    });
  }

 private:
  const Host& host_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewWorldsService(const Host& host) {
  return std::make_unique<WorldsService>(host);
}

}  // namespace worldkeep
