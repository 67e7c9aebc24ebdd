// One Load call. It reads the next message only once gRPC has taken the last, so a slow reader
// costs one message of memory and no thread.
#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "worldkeep/chunks/future.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {

class Universe;

// The reactor deletes itself when the call is over.
grpc::ServerWriteReactor<v1::LoadResponse>* StartLoadStream(Universe& universe, Executor& executor,
                                                            grpc::CallbackServerContext& context,
                                                            const v1::LoadRequest& request);

}  // namespace worldkeep
