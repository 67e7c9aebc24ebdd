#include "service/calls/admission.h"

#include <openssl/crypto.h>

#include "storage/universe.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {

Admission::Admission(Universe& universe, ServerOptions options)
    : universe_(universe), options_(std::move(options)) {}

std::vector<Metrics::Reading> Admission::Read() const {
  const UniverseStats now = universe_.Stats();
  return {
      {"worldkeep_revision", "The number of the current revision.", now.revision},
      {"worldkeep_syncs_total", "Writes to the disk, each of one or more commits.",
       universe_.syncs()},
      {"worldkeep_history_bytes", "The size of history.", now.history_bytes},
      {"worldkeep_pinned_bytes", "What only snapshots and forks keep.", now.pinned_bytes},
      {"worldkeep_leases", "Leases that are alive.", now.leases},
      {"worldkeep_claims", "Claims that are held.", now.claims},
      {"worldkeep_streams", "Open streams, loads included.", streams_.taken() + claiming_.taken()},
      {"worldkeep_subscriptions", "Open view and ticking streams.", now.subscriptions},
      {"worldkeep_call_memory_bytes", "What counts against the cap on memory.",
       reading_.taken() + writing_.taken() + beating_.taken() + workspace_.taken()}};
}

absl::StatusOr<Bearer> Admission::Identify(std::string_view authorization,
                                           const std::string& peer) const {
  WK_RETURN_IF_ERROR(options_.leads());
  const std::string_view secret = authorization.substr(authorization.rfind(' ') + 1);
  const auto& admin = options_.admin_socket;
  const bool is_owner = admin && secret.size() == admin->secret.size() &&
                        CRYPTO_memcmp(secret.data(), admin->secret.data(), secret.size()) == 0;
  const bool is_trusted = !options_.is_shared() || is_owner;
  if (std::optional<TokenInfo> token = is_trusted ? std::nullopt : universe_.FindToken(secret))
    return Bearer{{token->name, peer + ' ' + token->name}, token->role, std::move(token->access)};
  if (is_trusted || (!options_.always_needs_token && !universe_.HasTokens()))
    return Bearer{{"", peer + ' '}, Role::kAdmin};
  return absl::UnauthenticatedError(secret.empty() ? "the service needs a token"
                                                   : "the token is not known, or has been revoked");
}

void Admission::NoteEnd(const std::string& method, const std::string& peer,
                        const std::string& token, const absl::Status& status) {
  constexpr int kMaxLinesASecond = 20;
  metrics_.CountCall(method, status.code());
  if (status.ok() || absl::IsCancelled(status) || stopping_.stop_requested()) return;
  const int64_t second =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::seconds(1);
  if (log_second_.exchange(second) != second) logged_ = 0;
  if (++logged_ > kMaxLinesASecond) return;
  options_.log({{"event", "call_failed"},
                {"method", method},
                {"peer", Printable(peer)},
                {"token", token},
                {"code", absl::StatusCodeToString(status.code())},
                {"message", Printable(MessageOf(status))}});
}

}  // namespace worldkeep
