#include "service/calls/request.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include "util/errors.h"
#include "wire/wire.h"

namespace worldkeep {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;

constexpr size_t kMaxWeight = size_t{1} << 30;
constexpr size_t kMessageWeight = 192;
constexpr size_t kFieldWeight = 32;

// What each byte of a field that is no message comes to.
size_t GrowthOf(const FieldDescriptor* field) {
  if (field == nullptr) return 1;
  if (field->is_packable()) return 8;
  return field->name() == "bson" ? kBsonGrowth : 2;
}

// Stops at what is malformed, which the parser will name.
void AddWeight(google::protobuf::io::CodedInputStream& in, const google::protobuf::Descriptor& type,
               size_t& weight) {
  for (uint32_t tag = in.ReadTag(); tag != 0 && weight <= kMaxWeight; tag = in.ReadTag()) {
    const FieldDescriptor* field = type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    if (WireFormatLite::GetTagWireType(tag) != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      if (!WireFormatLite::SkipField(&in, tag)) return;
      if (field == nullptr || field->is_repeated()) weight += kFieldWeight;
      continue;
    }
    int size = 0;
    if (!in.ReadVarintSizeAsInt(&size)) return;
    if (field == nullptr || field->message_type() == nullptr) {
      if (!in.Skip(size)) return;
      weight += kFieldWeight + GrowthOf(field) * size;
      continue;
    }
    weight += kMessageWeight;
    const auto [limit, depth_left] = in.IncrementRecursionDepthAndPushLimit(size);
    if (depth_left < 0) return;
    AddWeight(in, *field->message_type(), weight);
    if (!in.DecrementRecursionDepthAndPopLimit(limit)) return;
  }
}

}  // namespace

absl::Status CheckRequestSize(const grpc::ByteBuffer& bytes) {
  if (bytes.Length() <= kMaxRequestBytes) return absl::OkStatus();
  return Invalid("{} bytes are beyond the limit of {} MiB for a message", bytes.Length(),
                 kMaxRequestBytes >> 20);
}

absl::StatusOr<size_t> WeighRequest(grpc::ByteBuffer& bytes,
                                    const google::protobuf::Descriptor& type) {
  constexpr size_t kHarmless = 4096;
  size_t weight = bytes.Length();
  if (weight <= kHarmless) return weight;
  grpc::ProtoBufferReader reader(&bytes);
  google::protobuf::io::CodedInputStream in(&reader);
  AddWeight(in, type, weight);
  if (weight <= kMaxWeight) return weight;
  return Invalid("the request has too many parts: it is beyond the limit of {} MiB in memory",
                 kMaxWeight >> 20);
}

absl::Status ParseRequest(grpc::ByteBuffer& bytes, google::protobuf::Message& request) {
  if (grpc::SerializationTraits<google::protobuf::Message>::Deserialize(&bytes, &request).ok())
    return absl::OkStatus();
  return Invalid(
      "the request is not a {}: it is malformed, nests too deep, or has text that is "
      "not UTF-8",
      request.GetDescriptor()->name());
}

}  // namespace worldkeep
