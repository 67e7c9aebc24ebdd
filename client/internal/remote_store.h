// A RecordStore over gRPC, in the PACKED encoding.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "worldkeep/chunks/internal/record_store.h"

namespace grpc {
class Channel;
}

namespace worldkeep {

// `timeout` is as in ConnectOptions.
std::shared_ptr<RecordStore> MakeRemoteStore(const std::shared_ptr<grpc::Channel>& channel,
                                             std::chrono::milliseconds timeout);

// Fails unless a worldkeep service answers at HOST:PORT.
absl::StatusOr<std::shared_ptr<RecordStore>> ConnectRemoteStore(const std::string& address,
                                                                std::chrono::milliseconds timeout);

}  // namespace worldkeep
