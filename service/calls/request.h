// A request as it came, before it is parsed: a few bytes can stand for much more.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/support/byte_buffer.h>

#include "absl/status/statusor.h"

namespace worldkeep {

// What a byte of BSON comes to, once it is parsed and packed.
inline constexpr size_t kBsonGrowth = 6;

absl::Status CheckRequestSize(const grpc::ByteBuffer& bytes);

// About what it will take in memory, parsed and decoded. Fails beyond the limit for one request.
absl::StatusOr<size_t> WeighRequest(grpc::ByteBuffer& bytes,
                                    const google::protobuf::Descriptor& type);

// Empties `bytes`.
absl::Status ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

}  // namespace worldkeep
