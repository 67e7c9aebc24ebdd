// The calls of proto/worldkeep.proto. Each hands its work to an executor and returns at once.
#pragma once

#include "worldkeep/chunks/future.h"
#include "worldkeep/proto/worldkeep.grpc.pb.h"

namespace worldkeep {

class Universe;

class ObjectsService final : public v1::Objects::CallbackService {
 public:
  ObjectsService(Universe& universe, Executor& reads, Executor& writes)
      : universe_(universe), reads_(reads), writes_(writes) {}

  grpc::ServerWriteReactor<v1::LoadResponse>* Load(grpc::CallbackServerContext* context,
                                                   const v1::LoadRequest* request) override;
  grpc::ServerUnaryReactor* List(grpc::CallbackServerContext* context,
                                 const v1::ListRequest* request,
                                 v1::ListResponse* response) override;
  grpc::ServerUnaryReactor* Commit(grpc::CallbackServerContext* context,
                                   const v1::CommitRequest* request,
                                   v1::CommitResponse* response) override;

 private:
  Universe& universe_;
  Executor& reads_;
  Executor& writes_;
};

class WorldsService final : public v1::Worlds::CallbackService {
 public:
  WorldsService(Universe& universe, Executor& writes) : universe_(universe), writes_(writes) {}

  grpc::ServerUnaryReactor* ListWorlds(grpc::CallbackServerContext* context,
                                       const v1::ListWorldsRequest* request,
                                       v1::ListWorldsResponse* response) override;
  grpc::ServerUnaryReactor* CreateWorld(grpc::CallbackServerContext* context,
                                        const v1::CreateWorldRequest* request,
                                        v1::CreateWorldResponse* response) override;
  grpc::ServerUnaryReactor* MarkWorld(grpc::CallbackServerContext* context,
                                      const v1::MarkWorldRequest* request,
                                      v1::MarkWorldResponse* response) override;
  grpc::ServerUnaryReactor* DeleteWorld(grpc::CallbackServerContext* context,
                                        const v1::DeleteWorldRequest* request,
                                        v1::DeleteWorldResponse* response) override;

 private:
  Universe& universe_;
  Executor& writes_;
};

}  // namespace worldkeep
