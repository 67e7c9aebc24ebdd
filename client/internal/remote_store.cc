#include "worldkeep/client/internal/remote_store.h"

#include <grpcpp/grpcpp.h>

#include "worldkeep/chunks/internal/names.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/proto/internal/wire.h"
#include "worldkeep/proto/worldkeep.grpc.pb.h"

namespace worldkeep {
namespace {

// Names are checked before they are sent, because protobuf cannot carry text that is not UTF-8.
absl::Status CheckNames(const Selection& selection) {
  if (const auto* area = std::get_if<AreaSelection>(&selection)) {
    return CheckName("world", area->world);
  }
  for (const Address& address : std::get<std::vector<Address>>(selection)) {
    WK_RETURN_IF_ERROR(CheckAddress(address));
  }
  return absl::OkStatus();
}

// Hands on the objects of each response, and joins those that come in fragments.
class Receiver {
 public:
  Receiver(const std::stop_token& stop, const RecordStore::Sink& sink) : stop_(stop), sink_(sink) {}

  absl::Status Take(v1::LoadResponse& response) {
    fragments_ += response.fragment().data();
    if (fragments_.size() > kMaxRequestBytes)
      return Invalid("the service sent too large an object");
    if (response.fragment().last() &&
        !response.add_objects()->ParseFromString(std::exchange(fragments_, {}))) {
      return Invalid("the service sent fragments that are not an object");
    }
    for (v1::Object& each : *response.mutable_objects()) {
      if (stop_.stop_requested()) return absl::CancelledError("the load was cancelled");
      WK_ASSIGN_OR_RETURN(StoredObject object, FromWire(std::move(each)));
      WK_RETURN_IF_ERROR(sink_(std::move(object)));
    }
    return absl::OkStatus();
  }

 private:
  const std::stop_token& stop_;
  const RecordStore::Sink& sink_;
  std::string fragments_;
};

class RemoteStore final : public RecordStore {
 public:
  RemoteStore(const std::shared_ptr<grpc::Channel>& channel, std::chrono::milliseconds timeout)
      : objects_(channel), worlds_(channel), timeout_(timeout) {}

  absl::StatusOr<Revision> Load(const Selection& selection, const std::stop_token& stop,
                                const Sink& sink) override {
    WK_RETURN_IF_ERROR(CheckNames(selection));
    v1::LoadRequest request;
    request.set_encoding(v1::ENCODING_PACKED);
    ToWire(selection, request);
    grpc::ClientContext context;
    if (request.addresses_size() == 1) SetDeadline(context);
    const std::stop_callback on_stop(stop, [&context] { context.TryCancel(); });

    const auto stream = objects_.Load(&context, request);
    Receiver receiver(stop, sink);
    Revision revision;
    absl::Status status;
    v1::LoadResponse response;
    while (stream->Read(&response)) {
      revision = FromWire(response.revision());
      if (status.ok()) status = receiver.Take(response);
      if (!status.ok()) context.TryCancel();
    }
    status.Update(FromWire(stream->Finish()));
    WK_RETURN_IF_ERROR(status);
    return revision;
  }

  absl::StatusOr<Listing> List(const ListRequest& query) override {
    WK_RETURN_IF_ERROR(CheckOwnerName(query.kind, query.owner));
    v1::ListRequest request;
    ToWire(query, request);
    WK_ASSIGN_OR_RETURN(const auto response, Call(objects_, &v1::Objects::Stub::List, request));
    return FromWire(response);
  }

  absl::StatusOr<Revision> Commit(CommitRequest commit) override {
    v1::CommitRequest request;
    if (commit.id != Uuid()) request.set_request_id(commit.id.ToBytes());
    CommitSize size;
    for (Write& write : commit.writes) {
      WK_RETURN_IF_ERROR(CheckAddress(write.address));
      size.Add(write);
      v1::Write& out = *request.add_writes();
      ToWire(write.address, *out.mutable_address());
      ToWire(write.read, *out.mutable_read());
      if (write.imported) ToWire(*write.imported, *out.mutable_imported());
      if (write.records.empty()) {
        out.mutable_remove();
      } else {
        ToWire(std::move(write.records), *out.mutable_put()->mutable_packed());
      }
    }
    WK_RETURN_IF_ERROR(size.Check());
    return Change(objects_, &v1::Objects::Stub::Commit, request, commit.author);
  }

  absl::StatusOr<UniverseInfo> Describe() override {
    WK_ASSIGN_OR_RETURN(const auto response,
                        Call(worlds_, &v1::Worlds::Stub::ListWorlds, v1::ListWorldsRequest()));
    UniverseInfo info{
        FromWire(response.revision()), {}, {response.groups().begin(), response.groups().end()}};
    for (const v1::World& world : response.worlds()) info.worlds.push_back(FromWire(world));
    return info;
  }

  absl::StatusOr<Revision> CreateWorld(const WorldInfo& world, const std::string& author) override {
    WK_RETURN_IF_ERROR(CheckName("world", world.name));
    v1::CreateWorldRequest request;
    ToWire(world, *request.mutable_world());
    return Change(worlds_, &v1::Worlds::Stub::CreateWorld, request, author);
  }

  absl::StatusOr<Revision> MarkWorld(const std::string& name, bool incomplete,
                                     const std::string& author) override {
    WK_RETURN_IF_ERROR(CheckName("world", name));
    v1::MarkWorldRequest request;
    request.set_world(name);
    request.set_incomplete(incomplete);
    return Change(worlds_, &v1::Worlds::Stub::MarkWorld, request, author);
  }

  absl::StatusOr<Revision> DeleteWorld(const std::string& name,
                                       const std::string& author) override {
    WK_RETURN_IF_ERROR(CheckName("world", name));
    v1::DeleteWorldRequest request;
    request.set_world(name);
    return Change(worlds_, &v1::Worlds::Stub::DeleteWorld, request, author);
  }

 private:
  template <class Stub, class Request, class Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  void SetDeadline(grpc::ClientContext& context) const {
    context.set_deadline(std::chrono::system_clock::now() + timeout_);
  }

  template <class Stub, class Request, class Response>
  absl::StatusOr<Response> Call(Stub& stub, Method<Stub, Request, Response> method,
                                const Request& request) {
    grpc::ClientContext context;
    SetDeadline(context);
    Response response;
    WK_RETURN_IF_ERROR(FromWire((stub.*method)(&context, request, &response)));
    return response;
  }

  template <class Stub, class Request, class Response>
  absl::StatusOr<Revision> Change(Stub& stub, Method<Stub, Request, Response> method,
                                  Request& request, const std::string& author) {
    request.set_author(Printable(author));
    const absl::StatusOr<Response> response = Call(stub, method, request);
    if (response.ok()) return FromWire(response->revision());
    const absl::Status& status = response.status();
    if (absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
        absl::IsCancelled(status)) {
      return Unavailable("the change may or may not have been made: {}", MessageOf(status));
    }
    return status;
  }

  v1::Objects::Stub objects_;
  v1::Worlds::Stub worlds_;
  std::chrono::milliseconds timeout_;
};

}  // namespace

std::shared_ptr<RecordStore> MakeRemoteStore(const std::shared_ptr<grpc::Channel>& channel,
                                             std::chrono::milliseconds timeout) {
  return std::make_shared<RemoteStore>(channel, timeout);
}

absl::StatusOr<std::shared_ptr<RecordStore>> ConnectRemoteStore(const std::string& address,
                                                                std::chrono::milliseconds timeout) {
  PrepareGrpc();
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // a proxy set for the web must not catch this
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepAliveMillis);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 2000);
  // A fixed window: left to tune itself, gRPC buffers ever more of a stream that is read slowly.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 << 20);
  auto store = MakeRemoteStore(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments), timeout);
  const absl::Status status = store->Describe().status();
  if (!status.ok()) {
    return Unavailable("no worldkeep service answers at {}: {}", address, MessageOf(status));
  }
  return store;
}

}  // namespace worldkeep
