#include "world/objects/tracked_objects.h"

#include <algorithm>
#include <ranges>

namespace worldkeep {
namespace {

template <class Map>
TrackedObject* FindIn(Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

// If every hosted entity is saved, each is stored here, so any further stored one has left.
bool TrackedObject::unsaved() const {
  return body->unsaved() || entities.size() != stored.entities->size() ||
         std::ranges::any_of(entities, [](const auto& each) { return each.second->unsaved(); });
}

std::vector<int32_t> TrackedObject::UnsavedSections() const {
  const auto ys = std::views::keys(unsaved_sections);
  return {ys.begin(), ys.end()};
}

TrackedObject* TrackedObjects::Find(ColumnPos position) { return FindIn(columns_, position); }

TrackedObject* TrackedObjects::Find(Uuid player) { return FindIn(players_, player); }

TrackedObject* TrackedObjects::Find(const Address& address) {
  if (address.is_resource()) return FindIn(resources_, address.name);
  return address.kind == ObjectKind::kPlayer ? Find(address.player) : Find(address.column);
}

TrackedObject* TrackedObjects::NearestHost(ColumnPos position) {
  TrackedObject* nearest = nullptr;
  for (auto& [at, column] : columns_) {
    if (!column.live || !column.takes_entities) continue;
    if (nearest == nullptr ||
        SquareDistance(at, position) < SquareDistance(nearest->address.column, position)) {
      nearest = &column;
    }
  }
  return nearest;
}

TrackedObject& TrackedObjects::Add(const Address& address, Revision revision, Claim claim,
                                   std::shared_ptr<ClaimNotice> notice) {
  // A notice that came before the object was tracked has been passed over.
  if (notice && notice->any()) any_notice_ = true;
  TrackedObject& object = address.is_resource()                 ? resources_[address.name]
                          : address.kind == ObjectKind::kPlayer ? players_[address.player]
                                                                : columns_[address.column];
  object = {address, std::move(claim), std::move(notice), revision};
  return object;
}

void TrackedObjects::Measure(TrackedObject& column) {
  const size_t bytes = column.stored.bytes();
  bytes_ += bytes - std::exchange(column.bytes, bytes);
}

void TrackedObjects::Erase(TrackedObject& object) {
  bytes_ -= object.bytes;
  const Address address = object.address;
  if (address.is_resource()) {
    resources_.erase(address.name);
  } else if (object.is_player()) {
    players_.erase(address.player);
  } else {
    columns_.erase(address.column);
  }
}

std::vector<TrackedObject*> TrackedObjects::All() {
  std::vector<TrackedObject*> all;
  all.reserve(columns_.size() + players_.size() + resources_.size());
  for (auto& [uuid, player] : players_) all.push_back(&player);
  for (auto& [position, column] : columns_) all.push_back(&column);
  for (auto& [name, resource] : resources_) all.push_back(&resource);
  return all;
}

}  // namespace worldkeep
