#include "worldkeep/proto/internal/worlds_wire.h"
#include "worldkeep/proto/worlds.grpc.pb.h"
#include "worldkeep/service/internal/paced_call.h"
#include "worldkeep/service/internal/services.h"
#include "worldkeep/service/internal/world_pages.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {
namespace {

using Context = grpc::CallbackServerContext;

class WorldsService final : public v1::Worlds::CallbackService {
 public:
  explicit WorldsService(const Host& host) : host_(host) {}

  // Of the present this reads only memory, and clients use it to see whether the service is there.
  grpc::ServerUnaryReactor* ListWorlds(Context* context, const v1::ListWorldsRequest* request,
                                       v1::ListWorldsResponse* response) override {
    const Revision as_of = FromWire(request->as_of());
    return Answer(host_.gate, as_of == Revision() ? host_.heartbeats : host_.loads, context,
                  request, [=, this]() -> absl::Status {
                    WK_ASSIGN_OR_RETURN(const UniverseInfo universe,
                                        request->has_world()
                                            ? host_.universe.DescribeWorld(as_of, request->world())
                                            : host_.universe.DescribeAsOf(as_of));
                    return FillWorlds(universe, *request, *response);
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
      return SetRevision(
          host_.universe.DeleteWorld(request->world(), request->author(), request->forget()),
          *response);
    });
  }

  grpc::ServerUnaryReactor* DiscardWorld(Context* context, const v1::DiscardWorldRequest* request,
                                         v1::DeleteWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      return SetRevision(host_.universe.DiscardWorld(request->world(), request->author()),
                         *response);
    });
  }

  grpc::ServerUnaryReactor* RenameWorld(Context* context, const v1::RenameWorldRequest* request,
                                        v1::RenameWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      return SetRevision(
          host_.universe.RenameWorld(request->world(), request->to(), request->author()),
          *response);
    });
  }

  grpc::ServerUnaryReactor* ForkWorld(Context* context, const v1::ForkWorldRequest* request,
                                      v1::ForkWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      return SetRevision(host_.universe.ForkWorld({request->parent(), request->world(),
                                                   request->author(), FromWire(request->as_of())}),
                         *response);
    });
  }

  grpc::ServerUnaryReactor* ForkTemporary(Context* context, const v1::ForkTemporaryRequest* request,
                                          v1::ForkWorldResponse* response) override {
    return Answer(host_.gate, host_.writes, context, request, [=, this] {
      const ForkRequest fork{
          request->parent(),         request->world(),
          request->author(),         FromWire(request->as_of()),
          LeaseId{request->lease()}, std::chrono::seconds(request->lifetime_seconds())};
      if (!fork.temporary()) return Invalid("a temporary world needs a lease or an age limit");
      return SetRevision(host_.universe.ForkWorld(fork), *response);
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
