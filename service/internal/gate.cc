#include "worldkeep/service/internal/gate.h"

#include <grpcpp/server_context.h>
#include <openssl/crypto.h>

#include "absl/strings/match.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/proto/admin.pb.h"
#include "worldkeep/proto/jobs.pb.h"
#include "worldkeep/proto/live.pb.h"
#include "worldkeep/proto/worlds.pb.h"
#include "worldkeep/storage/internal/tokens.h"
#include "worldkeep/storage/internal/universe.h"

namespace worldkeep {

struct Gate::Method {
  std::string name;
  Role role;
  bool streams;
};

namespace {

constexpr int kMaxLogLinesASecond = 20;

std::string SecretOf(const grpc::CallbackServerContext& context) {
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return "";
  const std::string value(found->second.data(), found->second.size());
  return absl::StartsWithIgnoreCase(value, "Bearer ") ? value.substr(value.rfind(' ') + 1) : value;
}

}  // namespace

const Gate::Method& Gate::MethodOf(const google::protobuf::Descriptor* request) {
  static const auto* const kMethods = [] {
    auto* all = new std::map<const google::protobuf::Descriptor*, Method>;
    // One message of each file that has services.
    for (const auto* message :
         {v1::LoadRequest::descriptor(), v1::ClaimRequest::descriptor(),
          v1::CreateTokenRequest::descriptor(), v1::ResolveRequest::descriptor(),
          v1::RunJobRequest::descriptor(), v1::ListWorldsRequest::descriptor()}) {
      for (int i = 0; i < message->file()->service_count(); ++i) {
        const auto* service = message->file()->service(i);
        for (int k = 0; k < service->method_count(); ++k) {
          const auto* method = service->method(k);
          const v1::Role role = method->options().GetExtension(v1::role);
          (*all)[method->input_type()] = {
              std::string(method->name()),
              role == v1::ROLE_UNSPECIFIED ? Role::kAdmin : static_cast<Role>(role),
              method->server_streaming()};
        }
      }
    }
    return all;
  }();
  return kMethods->at(request);
}

Gate::Gate(Universe& universe, ServerOptions options)
    : universe_(universe), options_(std::move(options)) {}

std::vector<Metrics::Reading> Gate::Read() const {
  const auto [leases, claims] = universe_.leases().Count();
  const UniverseEntry now = universe_.feed().moment()->universe;
  const auto reading = [](const char* name, const char* help, uint64_t value) {
    return Metrics::Reading{name, help, static_cast<double>(value)};
  };
  return {
      reading("worldkeep_revision", "The number of the current revision.", now.revision.number),
      reading("worldkeep_syncs_total", "Writes to the disk, each of one or more commits.",
              universe_.syncs()),
      reading("worldkeep_history_bytes", "The size of history.", now.history_bytes),
      reading("worldkeep_pinned_bytes", "What only snapshots and forks keep.", now.pinned_bytes),
      reading("worldkeep_leases", "Leases that are alive.", leases),
      reading("worldkeep_claims", "Claims that are held.", claims),
      reading("worldkeep_streams", "Open streams, loads included.", streams_),
      reading("worldkeep_subscriptions", "Open view and ticking streams.",
              universe_.feed().readers()),
      reading("worldkeep_call_memory_bytes", "What counts against the cap on memory.",
              stream_bytes_ + request_bytes_)};
}

void Gate::LogRefusal(const Document& event) {
  const int64_t second = std::time(nullptr);
  if (log_second_.exchange(second) != second) logged_ = 0;
  if (++logged_ <= kMaxLogLinesASecond) options_.log(event);
}

Gate::Pass::Pass(Gate& gate, grpc::CallbackServerContext& context,
                 const google::protobuf::Descriptor* request)
    : gate_(gate),
      context_(context),
      method_(MethodOf(request)),
      pool_(method_.streams ? gate.stream_bytes_ : gate.request_bytes_),
      secret_(SecretOf(context)) {
  over_cap_ = method_.streams && ++gate_.streams_ > gate_.options_.max_streams;
}

Gate::Pass::~Pass() {
  if (method_.streams) --gate_.streams_;
  pool_ -= charged_;
}

absl::Status Gate::Pass::Check() const {
  WK_RETURN_IF_ERROR(CheckLead());
  const std::shared_ptr<const Tokens> tokens = gate_.universe_.feed().moment()->tokens;
  const auto& door = gate_.options_.side_door;
  const bool is_owner = door && secret_.size() == door->secret.size() &&
                        CRYPTO_memcmp(secret_.data(), door->secret.data(), secret_.size()) == 0;
  if (gate_.options_.listen && !is_owner &&
      (gate_.options_.always_needs_token || !tokens->empty())) {
    const TokenInfo* token = tokens->Find(secret_);
    if (token == nullptr) {
      return absl::UnauthenticatedError(secret_.empty()
                                            ? "the service needs a token"
                                            : "the token is not known, or has been revoked");
    }
    if (token->role < method_.role) {
      return absl::PermissionDeniedError(
          fmt::format("{} needs the role {}, and token \"{}\" has {}", method_.name,
                      NameOf(method_.role), token->name, NameOf(token->role)));
    }
  }
  if (!over_cap_) return absl::OkStatus();
  return Exhausted("the service's limit of {} open streams is reached", gate_.options_.max_streams);
}

absl::Status Gate::Pass::Charge(size_t bytes) {
  const size_t before = std::exchange(charged_, bytes);
  const size_t total = pool_ += bytes - before;
  // One call alone always fits, so that retrying a large one comes to an end.
  if (bytes <= before || total <= gate_.options_.max_call_bytes / 2 || total == bytes)
    return absl::OkStatus();
  return Exhausted("the service's limit of {} MiB for calls is reached",
                   gate_.options_.max_call_bytes >> 20);
}

void Gate::Pass::End(const absl::Status& status) {
  gate_.metrics_.CountCall(method_.name, status.code());
  if (!method_.streams && method_.name != "RenewLease") {
    gate_.metrics_.TimeCall(method_.name, Seconds(std::chrono::steady_clock::now() - start_));
  }
  if (status.ok() || absl::IsCancelled(status) || gate_.stopping_.stop_requested()) return;
  gate_.LogRefusal({{"event", "call_failed"},
                    {"method", method_.name},
                    {"peer", Printable(context_.peer())},
                    {"code", absl::StatusCodeToString(status.code())},
                    {"message", Printable(MessageOf(status))}});
}

}  // namespace worldkeep
