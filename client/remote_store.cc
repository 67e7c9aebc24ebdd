#include "client/remote_store.h"

#include "absl/strings/ascii.h"
#include "chunks/names.h"
#include "client/rpc_client.h"
#include "records/column_records.h"
#include "records/packing.h"
#include "util/errors.h"
#include "util/text.h"
#include "wire/jobs_wire.h"
#include "worldkeep/proto/jobs.grpc.pb.h"
#include "worldkeep/proto/worldkeep.grpc.pb.h"
#include "worldkeep/proto/worlds.grpc.pb.h"

namespace worldkeep {
namespace {

using Objects = v1::Objects::Stub;

// Names are checked before they are sent, because protobuf cannot carry text that is not UTF-8.
absl::Status CheckNames(const Selection& selection) {
  if (const auto* area = std::get_if<AreaSelection>(&selection))
    return CheckName("world", area->world);
  for (const Address& address : std::get<std::vector<Address>>(selection)) {
    WK_RETURN_IF_ERROR(CheckAddress(address));
  }
  return absl::OkStatus();
}

absl::Status PackHolder(const Document& holder, v1::AnyHolder& out) {
  WK_ASSIGN_OR_RETURN(*out.mutable_packed(), ToCapnp(holder, VoxelPacker()));
  return absl::OkStatus();
}

absl::Status CellToWire(const CellEdit& cell, v1::ColumnEdit::Cell& out) {
  if (!IsUtf8(cell.block.value_or("")) || !IsUtf8(cell.fluid.value_or(Fluid()).name)) {
    return Invalid("the name of a block or a fluid is not UTF-8");
  }
  out.set_x(cell.position.x);
  out.set_y(cell.position.y);
  out.set_z(cell.position.z);
  if (cell.block) out.set_block(*cell.block);
  if (cell.rotation) out.set_rotation(*cell.rotation);
  if (cell.ticking) out.set_ticking(*cell.ticking);
  if (cell.fluid) {
    out.mutable_fluid()->set_name(cell.fluid->name);
    out.mutable_fluid()->set_level(cell.fluid->level);
  }
  return cell.block_entity ? PackHolder(*cell.block_entity, *out.mutable_block_entity())
                           : absl::OkStatus();
}

absl::Status EditToWire(ColumnEdit& edit, v1::ColumnEdit& out) {
  for (auto& [y, holder] : edit.sections) {
    auto& section = *out.add_sections();
    section.set_y(y);
    if (const std::optional<Document> ticking = CutTicking(holder)) {
      WK_ASSIGN_OR_RETURN(*section.mutable_packed_ticking(), ToCapnp(*ticking, VoxelPacker()));
    }
    WK_RETURN_IF_ERROR(PackHolder(holder, *section.mutable_holder()));
  }
  for (const CellEdit& cell : edit.cells) WK_RETURN_IF_ERROR(CellToWire(cell, *out.add_cells()));
  for (const Uuid uuid : edit.remove_entities) out.add_remove_entities(uuid.ToString());
  for (const Document& entity : edit.put_entities)
    WK_RETURN_IF_ERROR(PackHolder(entity, *out.add_put_entities()));
  return absl::OkStatus();
}

void PatchToWire(RecordPatch patch, v1::RecordPatch& out) {
  if (patch.replaces_entities) out.set_replaces_entities(*patch.replaces_entities);
  if (!patch.put.empty()) ToWire(std::move(patch.put), *out.mutable_put());
  for (const RecordId id : patch.remove) ToWire(std::vector{Record{id, {}}}, *out.mutable_remove());
}

absl::Status DeliveryToWire(const Array& entities, v1::Delivery& out) {
  for (const Value& entity : entities)
    WK_RETURN_IF_ERROR(PackHolder(*entity.As<Document>(), *out.add_entities()));
  return absl::OkStatus();
}

absl::Status WriteToWire(Write write, v1::Write& out) {
  WK_RETURN_IF_ERROR(CheckAddress(write.address));
  ToWire(write.address, *out.mutable_address());
  ToWire(write.read, *out.mutable_read());
  out.set_unclaimed(write.unclaimed);
  out.set_edited(write.edited);
  out.set_restores(write.restores);
  if (write.imported) ToWire(*write.imported, *out.mutable_imported());
  if (write.edit) return At(write.address.ToString(), EditToWire(*write.edit, *out.mutable_edit()));
  if (write.delivery) return DeliveryToWire(*write.delivery, *out.mutable_deliver());
  if (write.deletes()) {
    out.mutable_remove();
  } else if (write.patch) {
    PatchToWire(*std::move(write.patch), *out.mutable_patch());
  } else {
    ToWire(std::move(write.records), *out.mutable_put()->mutable_packed());
  }
  return absl::OkStatus();
}

// It gives up on a silent connection in time for a lease of the default length.
std::shared_ptr<grpc::Channel> ChannelTo(const std::string& address, bool has_choice,
                                         const std::optional<std::string>& tls_roots) {
  constexpr int kSilenceMillis = 2500;
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // a proxy set for the web must not catch this
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // a connection of its own
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kSilenceMillis);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kSilenceMillis);
  // Despite its name, this is the timeout of connecting.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS,
                   has_choice ? kSilenceMillis : 2 * kSilenceMillis);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetMaxReceiveMessageSize(16 << 20);  // for one job of all worlds and groups
  // Soon enough for a lease to outlast a restart of the service.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000);
  // A fixed window: left to tune itself, gRPC buffers ever more of a stream that is read slowly.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 << 20);
  return grpc::CreateCustomChannel(
      address,
      tls_roots ? grpc::SslCredentials({*tls_roots, "", ""}) : grpc::InsecureChannelCredentials(),
      arguments);
}

}  // namespace

RemoteStore::RemoteStore(std::unique_ptr<RpcClient> client) : client_(std::move(client)) {}

RemoteStore::RemoteStore(std::shared_ptr<grpc::Channel> channel, RemoteOptions options)
    : RemoteStore(std::make_unique<RpcClient>(
          std::make_unique<Nodes>(
              std::vector<std::string>(1),
              [channel = std::move(channel)](const std::string&) { return channel; }),
          std::move(options))) {}

RemoteStore::~RemoteStore() = default;

absl::StatusOr<std::shared_ptr<RemoteStore>> RemoteStore::Connect(const std::string& address,
                                                                  const RemoteOptions& options) {
  if (!std::ranges::all_of(options.token, [](char each) { return each > ' ' && each <= '~'; })) {
    return Invalid("the token has spaces, or characters that no token has");
  }
  std::vector<std::string> addresses;
  for (const std::string_view each : Split(address, ','))
    absl::StripAsciiWhitespace(&addresses.emplace_back(each));
  if (std::ranges::count(addresses, "") > 0)
    return Invalid("expected HOST:PORT, or several with commas between them, not \"{}\"", address);
  PrepareGrpc();
  const size_t count = addresses.size();
  const auto dial = [address, tls_roots = options.tls_roots](const std::string& node) {
    return ChannelTo(node, node != address, tls_roots);
  };
  const std::shared_ptr<RemoteStore> store(new RemoteStore(
      std::make_unique<RpcClient>(std::make_unique<Nodes>(std::move(addresses), dial), options)));
  // Each node gets one attempt. If one is a standby, a leader is worth waiting for.
  RpcClient& client = *store->client_;
  size_t attempts = 0;
  size_t rejections = 0;
  absl::Status rejection;
  const absl::Status status = client.Retry({}, [&](bool& again) {
    v1::ListWorldsRequest none;
    none.set_world("");
    absl::Status answer = client.Once(&v1::Worlds::Stub::ListWorlds, none).status();
    if (IsAboutCertificate(answer)) {
      ++rejections;
      rejection = answer;
    }
    again = ++attempts < count || client.nodes().standby_answers() > 0;
    return answer;
  });
  if (status.ok()) return store;
  if (absl::IsUnauthenticated(status)) return At(address, status);
  if (rejections > 0) {
    // Another node, which is down now, may have a valid certificate.
    const ErrorKind kind = rejections == attempts ? FailedPrecondition : Unavailable;
    return kind("cannot connect to {} with TLS: {}", address, MessageOf(rejection));
  }
  return Unavailable("no worldkeep service answers at {} {} TLS: {}", address,
                     options.tls_roots ? "with" : "without", MessageOf(status));
}

absl::StatusOr<Revision> RemoteStore::LoadAsOf(Revision as_of, const Selection& selection,
                                               const std::stop_token& stop, const Sink& sink) {
  WK_RETURN_IF_ERROR(CheckNames(selection));
  v1::LoadRequest request;
  request.set_encoding(v1::ENCODING_PACKED);
  ToWire(selection, request);
  ToWire(as_of, *request.mutable_as_of());
  return client_->ReadObjects(&Objects::Load, request, request.addresses_size() == 1, stop, sink);
}

absl::StatusOr<Listing> RemoteStore::ListAsOf(Revision as_of, const ListRequest& query) {
  WK_RETURN_IF_ERROR(CheckOwnerName(query.kind, query.owner));
  v1::ListRequest request;
  ToWire(query, request);
  ToWire(as_of, *request.mutable_as_of());
  WK_ASSIGN_OR_RETURN(const auto response, client_->Repeatable(&Objects::List, request));
  return FromWire(response);
}

absl::StatusOr<Revision> RemoteStore::Commit(CommitRequest commit, const std::stop_token& stop) {
  v1::CommitRequest request;
  request.set_author(Printable(commit.author));
  request.set_request_id((commit.id != Uuid() ? commit.id : Uuid::Random()).ToBytes());
  request.set_lease(static_cast<uint64_t>(commit.lease));
  request.set_sequence(commit.sequence);
  ToWire(commit.release, *request.mutable_release());
  request.set_large(commit.large);
  CommitSize size;
  for (Write& write : commit.writes) {
    size.Add(write);
    WK_RETURN_IF_ERROR(WriteToWire(std::move(write), *request.add_writes()));
  }
  WK_RETURN_IF_ERROR(size.Check(commit.large));
  if (!commit.job) return RevisionOfChange(client_->Repeatable(&Objects::Commit, request, stop));
  v1::CommitStepRequest step;
  *step.mutable_commit() = std::move(request);
  ToWire(*commit.job, *step.mutable_step());
  return RevisionOfChange(client_->Repeatable(&v1::Jobs::Stub::CommitStep, step, stop));
}

absl::Status RemoteStore::Publish(const std::vector<PublishedComponent>& components) {
  v1::PublishRequest request;
  for (const PublishedComponent& each : components) {
    auto& component = *request.add_components();
    ToWire(each, component);
    component.set_game(Printable(each.game));
  }
  return client_->Repeatable(&Objects::Publish, request).status();
}

}  // namespace worldkeep
