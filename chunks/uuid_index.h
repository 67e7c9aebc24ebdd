// Finds entities by their UUID, which several may share. For one thread at a time.
#pragma once

#include <map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "worldkeep/chunks/entity.h"
#include "worldkeep/ecs/ref.h"

namespace worldkeep {

class UuidIndex {
 public:
  using Entity = Ref<EntityStore>;

  void Add(Uuid uuid, Entity entity) {
    if (!first_.try_emplace(KeyOf(uuid), entity).second) later_.emplace(uuid, entity);
  }

  // It must have been added.
  void Remove(Uuid uuid, Entity entity) {
    const auto first = first_.find(KeyOf(uuid));
    auto [later, end] = later_.equal_range(uuid);
    if (later == end) return first_.erase(first);
    if (first->second == entity) {
      first->second = later->second;
    } else {
      while (later->second != entity) ++later;
    }
    later_.erase(later);
  }

  // The first to be added, or an empty Ref.
  Entity Find(Uuid uuid) const {
    const auto first = first_.find(KeyOf(uuid));
    return first == first_.end() ? Entity() : first->second;
  }

  bool IsShared(Uuid uuid) const { return later_.contains(uuid); }

  // In the order in which they were added.
  std::vector<Entity> FindAll(Uuid uuid) const {
    std::vector<Entity> all;
    if (const Entity first = Find(uuid); first != Entity()) all.push_back(first);
    for (auto [each, end] = later_.equal_range(uuid); each != end; ++each)
      all.push_back(each->second);
    return all;
  }

 private:
  using Key = std::pair<uint64_t, uint64_t>;

  static Key KeyOf(Uuid uuid) { return {uuid.high, uuid.low}; }

  absl::flat_hash_map<Key, Entity> first_;
  std::multimap<Uuid, Entity> later_;
};

}  // namespace worldkeep
