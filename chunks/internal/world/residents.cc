#include "worldkeep/chunks/internal/world/residents.h"

#include "worldkeep/codecs/internal/inspect.h"

namespace worldkeep {
namespace {

template <class Key>
Resident* FindIn(std::map<Key, Resident>& map, Key key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

Resident* Residents::Find(ColumnPos position) { return FindIn(columns_, position); }

Resident* Residents::Find(Uuid player) { return FindIn(players_, player); }

Resident* Residents::Find(const Address& address) {
  return address.kind == ObjectKind::kPlayer ? Find(address.player) : Find(address.column);
}

Resident* Residents::NearestHost(ColumnPos position) {
  Resident* nearest = nullptr;
  for (auto& [at, column] : columns_) {
    if (!column.live || !column.takes_entities) continue;
    if (nearest == nullptr ||
        SquareDistance(at, position) < SquareDistance(nearest->address.column, position)) {
      nearest = &column;
    }
  }
  return nearest;
}

Resident& Residents::Add(const Address& address, Revision revision, Claim claim,
                         std::shared_ptr<ClaimNotice> notice) {
  if (notice && !notice->lost().ok()) any_notice_ = true;
  Resident resident{address, std::move(claim), std::move(notice), revision};
  return resident.is_player() ? players_.emplace(address.player, std::move(resident)).first->second
                              : columns_.emplace(address.column, std::move(resident)).first->second;
}

void Residents::Resize(Resident& resident, size_t bytes) {
  bytes_ += bytes - std::exchange(resident.bytes, bytes);
}

void Residents::Erase(Resident& resident) {
  for (Resident* other : resident.joined) other->joined.erase(&resident);
  Resize(resident, 0);
  const Address address = resident.address;
  if (resident.is_player()) {
    players_.erase(address.player);
  } else {
    columns_.erase(address.column);
  }
}

void Residents::EraseIfDone(Resident& resident) {
  if (!resident.live && !resident.dirty && !resident.saving) Erase(resident);
}

void Residents::Join(Resident& a, Resident& b) {
  a.dirty = b.dirty = true;
  if (&a == &b) return;
  a.joined.insert(&b);
  b.joined.insert(&a);
}

std::vector<Resident*> Residents::GroupOf(Resident& resident) {
  std::vector<Resident*> group = {&resident};
  std::set<Resident*> seen = {&resident};
  for (size_t i = 0; i < group.size(); ++i) {
    for (Resident* other : group[i]->joined) {
      if (seen.insert(other).second) group.push_back(other);
    }
  }
  return group;
}

std::vector<Resident*> Residents::All() {
  std::vector<Resident*> all;
  all.reserve(columns_.size() + players_.size());
  for (auto& [uuid, player] : players_) all.push_back(&player);
  for (auto& [position, column] : columns_) all.push_back(&column);
  return all;
}

size_t EstimateBytes(const Holder<ChunkStore>& column) {
  constexpr size_t kStructsAndTables = 16 << 10;
  return kStructsAndTables + UnpackedSize(column.Encode());
}

}  // namespace worldkeep
