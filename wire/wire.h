// The types of a RecordStore to and from their messages, for the service and the client alike.
// Large payloads are moved, not copied.
#pragma once

#include <grpcpp/support/status.h>

#include "records/record_store.h"
#include "worldkeep/proto/worldkeep.pb.h"

namespace worldkeep {

// The largest message that the service takes. It leaves room for encodings that are not packed.
inline constexpr int kMaxRequestBytes = 128 << 20;

// Each side pings a silent peer this often, and gives it as long again to answer.
inline constexpr int kKeepAliveMillis = 20'000;
// In the trailing metadata of a node that stands by: the leader's HOST:PORT, or nothing.
inline constexpr const char* kLeaderMetadata = "worldkeep-leader";

// Call before making a channel or a server.
void PrepareGrpc();

grpc::Status ToWire(const absl::Status& status);
absl::Status FromWire(const grpc::Status& status);

void ToWire(Revision revision, v1::Revision& out);
Revision FromWire(const v1::Revision& in);

template <class Response>
absl::Status SetRevision(const absl::StatusOr<Revision>& revision, Response& response) {
  if (revision.ok()) ToWire(*revision, *response.mutable_revision());
  return revision.status();
}

void ToWire(ColumnPos column, v1::Position& out);
ColumnPos FromWire(const v1::Position& in);

void ToWire(const Area& area, v1::Area& out);
Area FromWire(const v1::Area& in);

void ToWire(const absl::Status& status, v1::LoadedObject::Failure& out);
absl::Status FromWire(const v1::LoadedObject::Failure& in);

using WireAddresses = google::protobuf::RepeatedPtrField<v1::Address>;
void ToWire(const std::vector<Address>& addresses, WireAddresses& out);
absl::StatusOr<std::vector<Address>> FromWire(const WireAddresses& in);

void ToWire(const Address& address, v1::Address& out);
absl::StatusOr<Address> FromWire(const v1::Address& in);

void ToWire(const Selection& selection, v1::LoadRequest& out);
absl::StatusOr<Selection> FromWire(const v1::LoadRequest& in);

void ToWire(std::vector<Record> records, v1::Records& out);
absl::StatusOr<std::vector<Record>> FromWire(v1::Records in);

// These two are for the PACKED encoding, and for an object that has no content.
void ToWire(StoredObject object, v1::LoadedObject& out);
absl::StatusOr<StoredObject> FromWire(v1::LoadedObject in);

void ToWire(ImportMark mark, v1::ImportMark& out);
ImportMark FromWire(const v1::ImportMark& in);

void ToWire(const ListRequest& request, v1::ListRequest& out);
absl::StatusOr<ListRequest> FromWire(const v1::ListRequest& in);

void ToWire(const Listing& listing, v1::ListResponse& out);
absl::StatusOr<Listing> FromWire(const v1::ListResponse& in);

void ToWire(const Grant& access, v1::Access& out);
Grant FromWire(const v1::Access& in);

void ToWire(const PublishedComponent& component, v1::PublishRequest::Component& out);
absl::StatusOr<PublishedComponent> FromWire(const v1::PublishRequest::Component& in);

}  // namespace worldkeep
