// The calls of a RemoteStore that are about whole worlds.

#include "chunks/names.h"
#include "client/remote_store.h"
#include "client/rpc_client.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/worlds_wire.h"
#include "worldkeep/proto/worlds.grpc.pb.h"

namespace worldkeep {
namespace {

using Worlds = v1::Worlds::Stub;

v1::ListWorldsRequest AboutWorld(const std::string& name) {
  v1::ListWorldsRequest request;
  request.set_world(name);
  return request;
}

// For a change that cannot be repeated: it waits until the service is there, and is sent once.
template <class Request, class Response>
absl::StatusOr<Revision> ChangeWorld(RpcClient& client,
                                     RpcClient::Method<Worlds, Request, Response> method,
                                     Request& request, const std::string& author,
                                     std::optional<std::chrono::milliseconds> timeout = {}) {
  request.set_author(Printable(author));
  WK_RETURN_IF_ERROR(client.Repeatable(&Worlds::ListWorlds, AboutWorld("")).status());
  return RevisionOfChange(client.Once(method, request, {}, timeout));
}

}  // namespace

absl::StatusOr<UniverseInfo> RemoteStore::DescribeAsOf(Revision as_of) {
  v1::ListWorldsRequest request;
  ToWire(as_of, *request.mutable_as_of());
  request.set_paged(true);
  v1::ListWorldsResponse all;
  do {
    WK_ASSIGN_OR_RETURN(auto response, client_->Repeatable(&Worlds::ListWorlds, request));
    request.set_page(response.next_page());
    if (all.has_revision()) response.clear_revision();
    all.MergeFrom(response);
  } while (!request.page().empty());
  return FromWire(all);
}

absl::StatusOr<Revision> RemoteStore::CreateWorld(const WorldInfo& world,
                                                  const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", world.name));
  v1::CreateWorldRequest request;
  ToWire(world, *request.mutable_world());
  return ChangeWorld(*client_, &Worlds::CreateWorld, request, author);
}

absl::StatusOr<Revision> RemoteStore::ForkWorld(const ForkRequest& fork) {
  for (const std::string* name : {&fork.from, &fork.name})
    WK_RETURN_IF_ERROR(CheckName("world", *name));
  const auto fill = [&fork](auto& request) {
    request.set_parent(fork.from);
    request.set_world(fork.name);
    ToWire(fork.as_of, *request.mutable_as_of());
  };
  if (!fork.temporary()) {
    v1::ForkWorldRequest request;
    fill(request);
    return ChangeWorld(*client_, &Worlds::ForkWorld, request, fork.author);
  }
  v1::ForkTemporaryRequest request;
  fill(request);
  request.set_lease(static_cast<uint64_t>(fork.lease));
  request.set_lifetime_seconds(fork.lifetime.count());
  return ChangeWorld(*client_, &Worlds::ForkTemporary, request, fork.author);
}

absl::StatusOr<Revision> RemoteStore::MarkWorld(const std::string& name, bool incomplete,
                                                const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", name));
  v1::MarkWorldRequest request;
  request.set_world(name);
  request.set_incomplete(incomplete);
  return ChangeWorld(*client_, &Worlds::MarkWorld, request, author);
}

absl::StatusOr<Revision> RemoteStore::IdentifyWorld(const std::string& name, uint64_t identity,
                                                    const std::string& author) {
  WK_RETURN_IF_ERROR(CheckName("world", name));
  v1::IdentifyWorldRequest request;
  request.set_world(name);
  request.set_identity(identity);
  return ChangeWorld(*client_, &Worlds::IdentifyWorld, request, author);
}

absl::StatusOr<Revision> RemoteStore::RenameWorld(const std::string& name, const std::string& to,
                                                  const std::string& author) {
  for (const std::string* each : {&name, &to}) WK_RETURN_IF_ERROR(CheckName("world", *each));
  v1::RenameWorldRequest request;
  request.set_world(name);
  request.set_to(to);
  return ChangeWorld(*client_, &Worlds::RenameWorld, request, author);
}

absl::StatusOr<Revision> RemoteStore::DeleteWorld(const std::string& name,
                                                  const std::string& author, bool forget) {
  WK_RETURN_IF_ERROR(CheckName("world", name));
  WK_ASSIGN_OR_RETURN(const auto listed,
                      client_->Repeatable(&Worlds::ListWorlds, AboutWorld(name)));
  const UniverseInfo universe = FromWire(listed);
  if (const WorldInfo* world = universe.FindWorld(name); world != nullptr && world->temporary) {
    v1::DiscardWorldRequest request;
    request.set_world(name);
    return ChangeWorld(*client_, &Worlds::DiscardWorld, request, author);
  }
  v1::DeleteWorldRequest request;
  request.set_world(name);
  request.set_forget(forget);
  return ChangeWorld(*client_, &Worlds::DeleteWorld, request, author,
                     forget ? std::optional(RpcClient::kLongCall) : std::nullopt);
}

}  // namespace worldkeep
