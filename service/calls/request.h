// A request as it came, before it is parsed: a few bytes can stand for much more.
#pragma once

#include "absl/status/statusor.h"

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf
namespace grpc {
class ByteBuffer;
}

namespace worldkeep {

absl::Status CheckRequestSize(const grpc::ByteBuffer& bytes);

// About what it will take in memory, parsed and decoded. Fails beyond the limit for one request.
absl::StatusOr<size_t> WeighRequest(grpc::ByteBuffer& bytes,
                                    const google::protobuf::Descriptor& type);

// Empties `bytes`.
absl::Status ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request);

}  // namespace worldkeep
