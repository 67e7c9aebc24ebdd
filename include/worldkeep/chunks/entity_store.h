// The entities and players of a world, with look-ups by UUID, by network id and by place. One
// thread at a time uses it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "worldkeep/chunks/problem_sink.h"
#include "worldkeep/chunks/schema.h"
#include "worldkeep/ecs/store.h"

namespace worldkeep {

// Where an entity at `position` stands. None if that is not a finite place within the world.
std::optional<ColumnPos> ColumnOfPoint(Vector3 position);

class UuidIndex;

class EntityStore final : public Store<EntityStore>, private detail::StoreHooks {
 public:
  // An entity that is spawned with a Transform, and is not Unsaved, is given a UUID if it has none,
  // and so is any that is spawned with a UUID in use. A loaded one is never altered: a missing or
  // repeated UUID goes to `report`.
  explicit EntityStore(const Schema& schema, ProblemSink report = PrintProblem);
  ~EntityStore();

  // As in Store. It brings the UUID along, which spares the entity a move.
  template <class... T>
  [[gnu::always_inline]] Ref<EntityStore> Spawn(Component<EntityStore, T>... components) {
    if constexpr ((std::same_as<T, Transform> || ...) &&
                  !((std::same_as<T, UuidComponent> || std::same_as<T, Unsaved>) || ...)) {
      return Store::Spawn(std::move(components)..., types_.uuid({Uuid::Random()}));
    } else {
      return Store::Spawn(std::move(components)...);
    }
  }

  // Empty if there is none. Of several, the first to be added.
  Ref<EntityStore> FindByUuid(Uuid uuid) const;
  std::vector<Ref<EntityStore>> FindAllByUuid(Uuid uuid) const;

  // Gives the entity a UUID of its own, unless it has one. Empty if the entity is not here.
  EntityReference ReferenceTo(Ref<EntityStore> ref);
  // Empty while that entity is not loaded.
  Ref<EntityStore> Resolve(EntityReference reference) const { return FindByUuid(reference.uuid); }

  // A number that is the entity's until it leaves the store. 0 if it is not here.
  uint32_t NetworkIdOf(Ref<EntityStore> ref);
  Ref<EntityStore> FindByNetworkId(uint32_t id) const;

  // These go by each entity's Transform, and cost what the columns they touch hold. They see every
  // move but those of a loop that is still running.
  std::vector<Ref<EntityStore>> InColumn(ColumnPos column, const Query<EntityStore>& query = {});
  std::vector<Ref<EntityStore>> InRange(Vector3 centre, double radius,
                                        const Query<EntityStore>& query = {});

  // For messages: its UUID and its position, as far as it has them.
  std::string Describe(Ref<EntityStore> ref) const;

 private:
  friend class ObjectTracker;
  friend class RemoteEntities;

  struct Entry {
    std::optional<Uuid> uuid;
    std::optional<ColumnPos> column;
    uint32_t place_in_column = 0;
    uint32_t network_id = 0;
  };

  void Added(detail::AnyRef any, AddReason reason) override;
  bool HearsOfSpawns(const detail::Archetype& archetype) const override;
  void Removing(detail::AnyRef any) override;

  Entry& EntryOf(Ref<EntityStore> ref);
  void IndexUuid(Ref<EntityStore> ref, std::optional<Uuid> uuid);
  void IndexColumn(Ref<EntityStore> ref, std::optional<ColumnPos> column);
  void Locate(Ref<EntityStore> ref);
  void Unindex(Ref<EntityStore> ref);
  void UpdateColumns();
  // Those whose saved state may have changed since the last call.
  std::vector<detail::AnyRef> TakeChanged();

  const Schema::BuiltIns& types_;
  ProblemSink report_;
  std::function<void(Ref<EntityStore>)> on_added_;
  std::function<void(Ref<EntityStore>)> on_removing_;

  std::deque<Entry> entries_;  // by slot, as far as any is needed
  std::unique_ptr<UuidIndex> by_uuid_;
  std::unordered_map<uint32_t, Ref<EntityStore>> by_network_id_;
  uint32_t last_network_id_ = 0;
  std::unordered_map<ColumnPos, std::vector<Ref<EntityStore>>, ColumnPosHash> by_column_;
};

}  // namespace worldkeep
