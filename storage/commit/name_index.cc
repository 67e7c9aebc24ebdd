#include "storage/commit/name_index.h"

#include <map>
#include <set>

#include "storage/state/listing.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// None if the player is absent, or damaged.
absl::StatusOr<std::optional<std::string>> StoredNameKey(const UniverseState& state,
                                                         const Owner& group,
                                                         const Address& player) {
  const absl::StatusOr<Content> content = state.Read(player).Unpack();
  if (IsTransient(content.status())) return content.status();
  if (!content.ok()) return std::nullopt;
  return NamePrefix(NameOfPlayer(std::get<Document>(*content))) + ObjectKey(player, group.id);
}

using Candidates = std::map<OwnerId, std::set<Uuid>>;

absl::StatusOr<Candidates> CandidatesFor(const UniverseState& state, const std::string& name) {
  Candidates candidates;
  std::vector<std::string> prefixes = {NamePrefix(name)};
  if (state.past) prefixes.push_back(std::string(kVersionSpace) + prefixes.front());
  for (const std::string& prefix : prefixes) {
    WK_RETURN_IF_ERROR(state.snapshot->Scan(prefix, KeyAfter(prefix), [&](auto key, auto) {
      const std::string_view object = key.substr(prefix.size(), 1 + sizeof(OwnerId) + sizeof(Uuid));
      candidates[OwnerOfKey(object)].insert(AddressOfKey(object).player);
      return true;
    }));
  }
  return candidates;
}

absl::Status Consider(const UniverseState& state, const PlayerQuery& query, const Address& player,
                      FoundPlayers& found) {
  const StoredObject stored = state.Read(player);
  if (IsTransient(stored.status)) return stored.status;
  found.Consider(query, stored);
  return absl::OkStatus();
}

absl::Status ConsiderAll(const UniverseState& state, const PlayerQuery& query,
                         const std::string& group, FoundPlayers& found) {
  ListRequest request{ObjectKind::kPlayer, group};
  do {
    WK_ASSIGN_OR_RETURN(const Listing listing, ListObjects(state, request));
    if (found.unread.empty() && !listing.gaps.empty()) found.unread = listing.gaps.front();
    for (const ListedObject& object : listing.objects)
      WK_RETURN_IF_ERROR(Consider(state, query, object.address, found));
    request.page = listing.next_page;
  } while (!request.page.empty());
  return absl::OkStatus();
}

}  // namespace

absl::Status IndexName(Transaction& transaction, const Owner& group, const Write& write,
                       bool existed) {
  const UniverseState& base = transaction.base();
  std::string key;
  if (!write.records.empty()) {
    key = NamePrefix(write.player_name) + ObjectKey(write.address, group.id);
    if (existed && base.snapshot->Get(key).value_or(std::nullopt)) return absl::OkStatus();
    transaction.unversioned().push_back(Seal(key, transaction.revision(), ""));
  }
  if (!existed) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(const auto old, StoredNameKey(base, group, write.address));
  if (!old || *old == key) return absl::OkStatus();
  const auto entry = GetSealed(*base.snapshot, *old).value_or(std::nullopt);
  WK_RETURN_IF_ERROR(
      transaction.retention().Retire(*old, entry ? entry->revision : 0, transaction.revision()));
  transaction.unversioned().push_back({*old, std::nullopt});
  return absl::OkStatus();
}

absl::Status IndexSomeNames(Transaction& transaction, const Owner& group, std::string& next) {
  constexpr size_t kPlayersAtOnce = 64;
  const UniverseState& base = transaction.base();
  const uint64_t now = base.universe.revision.number;
  const std::string heads = HeadKey(ObjectPrefix(ObjectKind::kPlayer, group.id));
  std::vector<Address> players;
  WK_RETURN_IF_ERROR(base.snapshot->Scan(heads + next, KeyAfter(heads), [&](auto key, auto) {
    players.emplace_back(AddressOfKey(key.substr(kHeadSpace.size()))).owner = group.info.name;
    return players.size() < kPlayersAtOnce;
  }));
  for (const Address& player : players) {
    WK_ASSIGN_OR_RETURN(const auto key, StoredNameKey(base, group, player));
    if (key) transaction.unversioned().push_back(Seal(*key, now, ""));
  }
  next = players.size() < kPlayersAtOnce ? "" : ListingKey(players.back()) + '\0';
  if (!next.empty()) return absl::OkStatus();
  Owner indexed = group;
  indexed.names_since = now;
  transaction.AmendOwner(std::move(indexed));
  return absl::OkStatus();
}

void DistrustNames(Transaction& transaction) {
  for (const auto& [id, owner] : transaction.base().catalog->all()) {
    if (owner->names_since == 0) continue;
    Owner group = *owner;
    group.names_since = 0;
    transaction.AmendOwner(std::move(group));
  }
}

absl::StatusOr<FoundPlayers> LookUpPlayers(const UniverseState& state, const PlayerQuery& query) {
  const absl::StatusOr<Uuid> uuid = Uuid::Parse(query.player);
  absl::StatusOr<Candidates> candidates =
      uuid.ok() ? Candidates() : CandidatesFor(state, query.player);
  if (!absl::IsDataLoss(candidates.status())) WK_RETURN_IF_ERROR(candidates.status());
  FoundPlayers found;
  for (const auto& [key, group] : state.catalog->live().From({true, query.group})) {
    const std::string& name = group->info.name;
    if (!query.group.empty() && name != query.group) break;
    if (uuid.ok()) {
      WK_RETURN_IF_ERROR(Consider(state, query, Address::Player(*uuid, name), found));
    } else if (!candidates.ok() || group->names_since == 0 ||
               group->names_since > state.universe.revision.number ||
               (state.view && state.view->owners.contains(group->id))) {
      WK_RETURN_IF_ERROR(ConsiderAll(state, query, name, found));
    } else if (const auto some = candidates->find(group->id); some != candidates->end()) {
      for (const Uuid each : some->second)
        WK_RETURN_IF_ERROR(Consider(state, query, Address::Player(each, name), found));
    }
  }
  return found;
}

}  // namespace worldkeep
