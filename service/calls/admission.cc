#include "service/calls/admission.h"

#include <openssl/crypto.h>

#include "storage/state/tokens.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {

Admission::Admission(Universe& universe, ServerOptions options)
    : universe_(universe), options_(std::move(options)) {}

std::vector<Metrics::Reading> Admission::Read() const {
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
      reading("worldkeep_streams", "Open streams, loads included.",
              streams_.taken() + claiming_.taken()),
      reading("worldkeep_subscriptions", "Open view and ticking streams.",
              universe_.feed().readers()),
      reading("worldkeep_call_memory_bytes", "What counts against the cap on memory.",
              reading_.taken() + writing_.taken() + beating_.taken() + workspace_.taken())};
}

absl::StatusOr<Bearer> Admission::Identify(std::string_view authorization,
                                           const std::string& peer) const {
  WK_RETURN_IF_ERROR(options_.leads());
  const std::string_view secret = authorization.substr(authorization.rfind(' ') + 1);
  const std::shared_ptr<const Tokens> tokens = universe_.feed().moment()->tokens;
  const auto& door = options_.admin_socket;
  const bool is_owner = door && secret.size() == door->secret.size() &&
                        CRYPTO_memcmp(secret.data(), door->secret.data(), secret.size()) == 0;
  if (!options_.listen || is_owner || (!options_.always_needs_token && tokens->empty()))
    return Bearer{{"", peer + ' '}, Role::kAdmin};
  if (const TokenInfo* token = tokens->Find(secret))
    return Bearer{{token->name, peer + ' ' + token->name}, token->role, token->access};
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
