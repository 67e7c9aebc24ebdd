// The entities and players that other servers have in this server's columns and replicas. They can
// only be read: to affect one, send its server a message. A Ref stays the same while its entity is
// in view on one server, and resolves only here. It is used on the world's thread.
#pragma once

#include "worldkeep/chunks/entity_store.h"

namespace worldkeep {

class RemoteEntities {
 public:
  using Entity = Ref<EntityStore>;

  // Each is as that of an EntityStore.

  bool Contains(Entity ref) const { return store_.Contains(ref); }
  size_t size() const { return store_.size(); }
  template <class T>
  const T* Get(Entity ref, ComponentType<EntityStore, T> type) const {
    return store_.Get(ref, type);
  }
  absl::StatusOr<Holder<EntityStore>> Copy(Entity ref) const { return store_.Copy(ref); }
  template <class... T>
  View<EntityStore, const T...> Select(ComponentType<EntityStore, T>... types) {
    return store_.Select(types...);
  }
  Entity FindByUuid(Uuid uuid) const { return store_.FindByUuid(uuid); }
  std::vector<Entity> InColumn(ColumnPos column, const Query<EntityStore>& query = {}) {
    return store_.InColumn(column, query);
  }
  std::vector<Entity> InRange(Vector3 centre, double radius, const Query<EntityStore>& query = {}) {
    return store_.InRange(centre, radius, query);
  }

  bool IsPlayer(Entity ref) const { return Get(ref, store_.types_.player_revision) != nullptr; }

 private:
  friend class Neighbours;

  explicit RemoteEntities(const Schema& schema) : store_(schema) {}

  Entity Add(Holder<EntityStore> holder);
  // Returns the saved components that may differ.
  std::vector<const detail::ComponentDefinition*> Replace(Entity ref, Holder<EntityStore> holder);
  // Returns its UUID.
  Uuid Erase(Entity ref);
  void Index(Entity ref);

  EntityStore store_;
};

}  // namespace worldkeep
