// A store without its kind or its C++ types. Games use Store, which says what each call means.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "worldkeep/ecs/detail/change_log.h"
#include "worldkeep/ecs/holder.h"
#include "worldkeep/ecs/query.h"
#include "worldkeep/ecs/ref.h"

namespace worldkeep::detail {

// Lets a kind of store keep tables of its own. Added comes before the game's systems hear of an
// entity, and Removing after.
class StoreHooks {
 public:
  virtual void Added(AnyRef ref, AddReason reason) = 0;
  // Whether Added has anything to do for an entity that is spawned with these components.
  virtual bool HearsOfSpawns(const Archetype& /*archetype*/) const { return true; }
  virtual absl::Status CheckRemovable(AnyRef /*ref*/) const { return absl::OkStatus(); }
  virtual void Removing(AnyRef ref) = 0;

 protected:
  ~StoreHooks() = default;
};

struct EntityWatcher {
  AnyQuery query;
  std::function<void(AnyRef, AddReason)> added;
  std::function<void(AnyRef, RemoveReason)> removed;
};

struct ComponentWatcher {
  AnyQuery query;
  // `before` is null for a component that was added, and `after` for one that is being removed.
  std::function<void(AnyRef, const void* before, const void* after)> changed;
};

// A saved component that has been changed, put or removed.
struct ComponentChange {
  AnyRef ref;
  const ComponentDefinition* definition;

  friend auto operator<=>(const ComponentChange&, const ComponentChange&) = default;
};

class AnyStore {
 public:
  // While one exists no entity moves, and commands wait. The last to end plays them back.
  class Lock {
   public:
    explicit Lock(AnyStore& store) : store_(store) { ++store_.locks_; }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
      if (--store_.locks_ == 0 && !store_.commands_.empty()) store_.PlayBack();
    }

   private:
    AnyStore& store_;
  };

  AnyStore(const AnyRegistry& registry, StoreHooks* hooks);
  AnyStore(const AnyStore&) = delete;
  AnyStore& operator=(const AnyStore&) = delete;
  ~AnyStore();

  // Reading

  // Null if the entity is not here.
  const Archetype* ArchetypeOf(AnyRef ref) const {
    return IsCurrent(ref) ? slots_[ref.index].archetype : nullptr;
  }
  void* Find(AnyRef ref, uint32_t id) const {
    const Archetype* archetype = ArchetypeOf(ref);
    const Archetype::Array* array = archetype == nullptr ? nullptr : archetype->Find(id);
    return array == nullptr ? nullptr : array->At(slots_[ref.index].row);
  }
  AnyRef RefOfSlot(uint32_t index) const { return {index, slots_[index].generation, id_}; }
  bool IsReserved(AnyRef ref) const { return IsCurrent(ref) && ArchetypeOf(ref) == nullptr; }
  absl::Status CheckContains(AnyRef ref) const;
  absl::StatusOr<AnyHolder> Copy(AnyRef ref) const;
  std::vector<const KeptComponent*> Kept(AnyRef ref) const;
  const std::vector<std::unique_ptr<Archetype>>& archetypes() const { return archetypes_; }
  size_t size() const;

  // Changing. These move entities, so the store must not be locked.

  void Add(AnyRef reserved, AnyHolder holder, AddReason reason);
  absl::StatusOr<AnyHolder> Remove(AnyRef ref, RemoveReason reason);
  // As Remove, without the cost of making a holder.
  absl::Status Destroy(AnyRef ref, RemoveReason reason);
  // Moves from `value`.
  bool Put(AnyRef ref, const ComponentDefinition& definition, void* value);
  bool Remove(AnyRef ref, const ComponentDefinition& definition);
  bool RemoveKept(AnyRef ref, std::string_view name);

  // The steps of adding and removing, for callers that take many entities through each in turn.
  // Insert marks no change, and neither AnnounceRemoval nor Erase calls a hook.

  [[gnu::always_inline]] AnyRef Reserve() {
    if (first_free_ != kNoSlot) {
      return RefOfSlot(std::exchange(first_free_, slots_[first_free_].row));
    }
    changes_.AddSlot();
    return {slots_.Add(), 0, id_};
  }
  Archetype& empty_archetype() { return *archetypes_.front(); }
  Archetype& With(Archetype& from, const ComponentDefinition& definition) {
    if (from.Find(definition.id) != nullptr) return from;
    Archetype* known = from.Neighbour(definition.id);
    return known != nullptr ? *known : Toggle(from, definition);
  }
  // Returns the row, whose components the caller constructs.
  uint32_t Place(AnyRef reserved, Archetype& archetype) {
    Slot& slot = slots_[reserved.index];
    const uint32_t row = archetype.AddRow(reserved.index);
    slot = {&archetype, row, reserved.generation};
    return row;
  }
  void Insert(AnyRef reserved, AnyHolder holder);
  void AnnounceAdded(AnyRef ref, AddReason reason);
  void AnnounceRemoval(AnyRef ref, RemoveReason reason);
  void Erase(AnyRef ref);
  // Gives the entity these components in the place of its own. It marks nothing, and tells nobody.
  void Replace(AnyRef ref, AnyHolder holder);

  // Commands

  bool locked() const { return locks_ > 0; }
  // Whether a Put would take effect, now or once the entity has been added.
  bool Accepts(AnyRef ref, const ComponentDefinition& definition) const;
  void Queue(std::function<void()> command) { commands_.push_back(std::move(command)); }
  // Returns whether it ran any.
  bool PlayBack();

  void Watch(EntityWatcher watcher);
  void Watch(const ComponentDefinition& definition, ComponentWatcher watcher);

  // Changes to saved state

  void MarkChanged(AnyRef ref) { changes_.Mark(ref.index); }
  void MarkChanged(AnyRef ref, const ComponentDefinition& definition) {
    changes_.Mark(ref.index);
    if (tracks_components_) component_changes_.push_back({ref, &definition});
  }
  void MarkAllChanged(Archetype& archetype) {
    if (!std::exchange(archetype.all_changed, true)) all_changed_.push_back(&archetype);
  }
  // See ChangeLog.
  std::vector<AnyRef> LookAtChanged();
  std::vector<AnyRef> TakeChanged();
  // From now on the store also lists which components change, for an owner that takes that list.
  void TrackComponents() { tracks_components_ = true; }
  bool tracks_components() const { return tracks_components_; }
  std::vector<ComponentChange> TakeComponentChanges() {
    return std::exchange(component_changes_, {});
  }

 private:
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  struct Slot {
    Archetype* archetype = nullptr;  // null while free or only reserved
    uint32_t row = 0;                // of a free slot, the next free one
    uint32_t generation = 0;
  };

  // In pages, so that growing copies nothing.
  class Slots {
   public:
    Slot& operator[](uint32_t index) const { return pages_[index / kPage][index % kPage]; }
    uint32_t size() const { return size_; }
    uint32_t Add() {
      if (size_ % kPage == 0) pages_.push_back(std::make_unique<Slot[]>(kPage));
      return size_++;
    }

   private:
    static constexpr uint32_t kPage = 1024;

    std::vector<std::unique_ptr<Slot[]>> pages_;
    uint32_t size_ = 0;
  };

  bool IsCurrent(AnyRef ref) const {
    return ref.store == id_ && ref.index < slots_.size() &&
           slots_[ref.index].generation == ref.generation;
  }
  AnyHolder* ShellOf(AnyRef ref) const;
  Archetype& Toggle(Archetype& from, const ComponentDefinition& definition);
  void UpdateSpawnsHeard(Archetype& archetype) const;
  void Move(Slot& slot, uint32_t index, Archetype& to);
  void RemoveRow(Slot& slot);

  absl::Status Remove(AnyRef ref, RemoveReason reason, AnyHolder* holder);
  AnyHolder Gather(AnyRef ref, AnyHolder shell, bool move) const;
  bool IsWatched(const ComponentDefinition& definition) const;
  void Notify(AnyRef ref, const ComponentDefinition& definition, const void* before,
              const void* after);
  void SpreadChanges();
  std::vector<AnyRef> RefsOfSlots(const std::vector<uint32_t>& indices) const;

  const AnyRegistry& registry_;
  StoreHooks* hooks_;
  uint32_t id_;

  Slots slots_;
  uint32_t first_free_ = kNoSlot;
  // By slot: what is left of the holder that an entity came in, once the values are taken out. It
  // has the order of the components, and all that is kept without being understood.
  std::vector<std::unique_ptr<AnyHolder>> shells_;
  std::vector<std::unique_ptr<Archetype>> archetypes_;
  std::map<std::vector<const ComponentDefinition*>, Archetype*> archetype_by_components_;

  int locks_ = 0;
  bool playing_ = false;
  std::vector<std::function<void()>> commands_;
  std::vector<EntityWatcher> entity_watchers_;
  std::vector<std::vector<ComponentWatcher>> watchers_by_id_;

  ChangeLog changes_;
  std::vector<Archetype*> all_changed_;
  bool tracks_components_ = false;
  std::vector<ComponentChange> component_changes_;
};

}  // namespace worldkeep::detail
