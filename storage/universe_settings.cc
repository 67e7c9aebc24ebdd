// The calls of a Universe that are about what is no part of any revision: tokens, definitions
// and outcomes.

#include "storage/state/definitions.h"
#include "storage/state/outcomes.h"
#include "storage/state/tokens.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

void AddRepository(UniverseEntry& universe, uint64_t place) {
  constexpr size_t kRemembered = 32;  // each commit writes the list
  std::vector<uint64_t>& all = universe.repositories;
  std::erase(all, place);
  if (all.size() == kRemembered) all.erase(all.begin());
  all.push_back(place);
}

}  // namespace

absl::Status Universe::Publish(const std::vector<PublishedComponent>& components) {
  return committer_.Run([&](Transaction& transaction) {
    Definitions& definitions = Edit(transaction.next().definitions);
    for (const PublishedComponent& each : components) {
      WK_RETURN_IF_ERROR(At("component " + Printable(each.name),
                            definitions.Publish(each, transaction.unversioned())));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<std::string> Universe::CreateToken(TokenInfo token) {
  absl::StatusOr<std::string> secret;
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) {
    token.created_unix_seconds = UnixMicros(transaction.time()) / 1'000'000;
    secret = Edit(transaction.next().tokens).Create(token, transaction.unversioned());
    return secret.status();
  }));
  return secret;
}

absl::Status Universe::RevokeToken(const std::string& name) {
  return committer_.Run([&](Transaction& transaction) {
    return Edit(transaction.next().tokens).Revoke(name, transaction.unversioned());
  });
}

bool Universe::HasTokens() const { return !feed_.state()->tokens->empty(); }

std::optional<TokenInfo> Universe::FindToken(std::string_view secret) const {
  return feed_.state()->tokens->Find(secret);
}

std::vector<TokenInfo> Universe::ListTokens() const { return feed_.state()->tokens->List(); }

absl::StatusOr<std::vector<PublishedComponent>> Universe::ListPublished() {
  return feed_.state()->definitions->List();
}

absl::StatusOr<Settings> Universe::ReadSettings() {
  const SharedState now = feed_.state();
  const UniverseEntry& universe = now->universe;
  return Settings{universe.id, universe.limits, now->tokens->ByHash(), universe.repositories,
                  universe.restoring};
}

absl::Status Universe::RestoreSettings(const Settings& settings) {
  if (settings.universe == 0) return Invalid("the settings name no universe");
  WK_RETURN_IF_ERROR(LimitHistory(settings.limits));
  return committer_.Run([&](Transaction& transaction) {
    UniverseEntry& universe = transaction.next().universe;
    universe.id = settings.universe;
    universe.restoring = settings.restoring;
    for (const uint64_t place : settings.repositories) AddRepository(universe, place);
    if (!transaction.base().tokens->empty()) return absl::OkStatus();
    return Edit(transaction.next().tokens).Restore(settings.tokens, transaction.unversioned());
  });
}

absl::Status Universe::NoteRepository(uint64_t place) {
  return committer_.Run([&](Transaction& transaction) {
    AddRepository(transaction.next().universe, place);
    return absl::OkStatus();
  });
}

absl::Status Universe::NoteOutcome(const Outcome& outcome) {
  return committer_.Run([&](Transaction& transaction) {
    Outcome dated = outcome;
    dated.time = transaction.time();
    return AddOutcome(*transaction.base().snapshot, std::move(dated), transaction.unversioned());
  });
}

absl::StatusOr<Health> Universe::DescribeHealth() const {
  WK_ASSIGN_OR_RETURN(std::vector<Outcome> outcomes, ReadOutcomes(*feed_.state()->snapshot));
  return Health{stored_bytes_(), std::move(outcomes)};
}

}  // namespace worldkeep
