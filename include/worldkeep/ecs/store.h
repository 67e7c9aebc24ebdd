// Holds entities, grouped by their set of components, with each component in a contiguous array.
// One thread at a time uses a store.
//
// While a system or a loop runs, no entity moves: AddEntity, Put and Remove go to the command
// buffer by themselves. A pointer to a component is valid until one of those, or RemoveEntity,
// next takes effect, and at most to the end of the tick.
#pragma once

#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "worldkeep/ecs/command_buffer.h"
#include "worldkeep/ecs/view.h"

namespace worldkeep {

// Hears of entities that match the query as they come and go. It sees them whole both times.
template <class Kind>
struct RefSystem {
  Query<Kind> query{};
  std::function<void(Ref<Kind>, AddReason)> added{};
  std::function<void(Ref<Kind>, RemoveReason)> removed{};
};

// Hears of Put and Remove of one component, on entities that match the query while they have it. A
// change in place is not heard, nor is an entity that comes or goes with the component.
template <class Kind, class T>
struct RefChangeSystem {
  Query<Kind> query{};
  std::function<void(Ref<Kind>, const T&)> added{};
  std::function<void(Ref<Kind>, const T& before, const T& after)> set{};
  std::function<void(Ref<Kind>, const T&)> removed{};
};

// `Kind` is EntityStore or ChunkStore, which derive from this, or any type of your own.
template <class Kind>
class Store {
 public:
  explicit Store(const Registry<Kind>& registry) : Store(registry, nullptr) {}

  Ref<Kind> AddEntity(Holder<Kind> holder, AddReason reason) {
    if (store_.locked()) return commands().AddEntity(std::move(holder), reason);
    const detail::AnyRef ref = store_.Reserve();
    store_.Add(ref, std::move(holder.any()), reason);
    return Ref<Kind>(ref);
  }

  // AddEntity for a new entity, without the cost of a holder: Spawn(position({1, 2}), health()).
  template <class... T>
  [[gnu::always_inline]] Ref<Kind> Spawn(Component<Kind, T>... components) {
    detail::Archetype* archetype = &store_.empty_archetype();
    if (!store_.locked())
      ((archetype = &store_.With(*archetype, components.type.definition())), ...);
    if (store_.locked() || archetype->arrays().size() != sizeof...(T)) {
      return SpawnFromHolder(std::move(components)...);
    }
    // All is looked up before anything is written, since a read may have to wait for the writes.
    [[maybe_unused]] const uint32_t row = archetype->NextRow();
    const std::tuple<T*...> places(
        reinterpret_cast<T*>(archetype->Find(components.type.definition().id)->At(row))...);
    const detail::AnyRef ref = store_.Reserve();
    store_.Place(ref, *archetype);
    std::apply([&](T*... place) { (new (place) T(std::move(components.value)), ...); }, places);
    if (archetype->has_saved()) store_.MarkChanged(ref);
    if (archetype->spawns_heard) store_.AnnounceAdded(ref, AddReason::kSpawn);
    return Ref<Kind>(ref);
  }

  // Gives back all that the entity had. NOT_FOUND if it is not here. In a system or a loop this
  // fails, since it cannot wait: use commands().
  absl::StatusOr<Holder<Kind>> RemoveEntity(Ref<Kind> ref, RemoveReason reason) {
    return Typed(store_.Remove(ref.any(), reason));
  }

  // A clone of the entity, which stays.
  absl::StatusOr<Holder<Kind>> Copy(Ref<Kind> ref) const { return Typed(store_.Copy(ref.any())); }

  bool Contains(Ref<Kind> ref) const { return store_.ArchetypeOf(ref.any()) != nullptr; }
  bool Matches(Ref<Kind> ref, const Query<Kind>& query) const {
    return Contains(ref) && detail::Matches(query.any(), *store_.ArchetypeOf(ref.any()));
  }
  size_t size() const { return store_.size(); }

  // Null if the entity is not here, or lacks the component.
  template <class T>
  const T* Get(Ref<Kind> ref, ComponentType<Kind, T> type) const {
    return static_cast<const T*>(store_.Find(ref.any(), type.definition().id));
  }

  // The same for changing in place. The entity then counts as changed.
  template <class T>
    requires(!Immutable<T>)
  T* Edit(Ref<Kind> ref, ComponentType<Kind, T> type) {
    void* component = store_.Find(ref.any(), type.definition().id);
    if (component != nullptr && type.definition().codec)
      store_.MarkChanged(ref.any(), type.definition());
    return static_cast<T*>(component);
  }

  // Adds or replaces a component. Returns false, and does nothing, if the entity has gone or keeps
  // a stored component of that name.
  template <class T>
  bool Put(Ref<Kind> ref, ComponentType<Kind, T> type, std::type_identity_t<T> value) {
    if (!store_.locked()) return store_.Put(ref.any(), type.definition(), &value);
    if (!store_.Accepts(ref.any(), type.definition())) return false;
    commands().Put(ref, type, std::move(value));
    return true;
  }
  template <class T>
  bool Put(Ref<Kind> ref, ComponentType<Kind, T> type) {
    return Put(ref, type, type.defaults());
  }

  // Returns whether the entity has the component at the time of the call.
  template <class T>
  bool Remove(Ref<Kind> ref, ComponentType<Kind, T> type) {
    if (!store_.locked()) return store_.Remove(ref.any(), type.definition());
    commands().Remove(ref, type);
    return Get(ref, type) != nullptr;
  }

  // What the entity keeps without its being live, as Holder::Kept, and how to give that up.
  std::vector<const KeptComponent*> Kept(Ref<Kind> ref) const { return store_.Kept(ref.any()); }
  bool RemoveKept(Ref<Kind> ref, std::string_view name) {
    return store_.RemoveKept(ref.any(), name);
  }

  // Each argument is a ComponentType, to read, or Mutable of one.
  template <class... Argument>
  View<Kind, typename detail::Access<Kind, Argument>::Element...> Select(Argument... arguments) {
    return {store_, {detail::Access<Kind, Argument>::Of(arguments)...}};
  }

  CommandBuffer<Kind> commands() { return CommandBuffer<Kind>(store_); }

  // These systems run within the change that they hear of, in the order they were added.
  void AddRefSystem(RefSystem<Kind> system) {
    store_.Watch(
        {system.query.any(), Untyped(std::move(system.added)), Untyped(std::move(system.removed))});
  }

  template <class T>
  void AddRefChangeSystem(ComponentType<Kind, T> type,
                          std::type_identity_t<RefChangeSystem<Kind, T>> system) {
    const auto changed = [system](detail::AnyRef any, const void* was, const void* is) {
      const Ref<Kind> ref(any);
      const auto* before = static_cast<const T*>(was);
      const auto* after = static_cast<const T*>(is);
      if (before == nullptr && system.added) system.added(ref, *after);
      if (after == nullptr && system.removed) system.removed(ref, *before);
      if (before != nullptr && after != nullptr && system.set) system.set(ref, *before, *after);
    };
    store_.Watch(type.definition(), {system.query.any(), changed});
  }

  detail::AnyStore& any() { return store_; }
  const detail::AnyStore& any() const { return store_; }

 protected:
  Store(const Registry<Kind>& registry, detail::StoreHooks* hooks)
      : store_(registry.any(), hooks) {}

 private:
  template <class... T>
  [[gnu::noinline]] Ref<Kind> SpawnFromHolder(Component<Kind, T>... components) {
    return AddEntity(Holder<Kind>(std::move(components)...), AddReason::kSpawn);
  }

  static absl::StatusOr<Holder<Kind>> Typed(absl::StatusOr<detail::AnyHolder> any) {
    Holder<Kind> holder;
    WK_ASSIGN_OR_RETURN(holder.any(), std::move(any));
    return holder;
  }

  template <class Reason>
  static std::function<void(detail::AnyRef, Reason)> Untyped(
      std::function<void(Ref<Kind>, Reason)> call) {
    if (!call) return nullptr;
    return [call](detail::AnyRef ref, Reason reason) { call(Ref<Kind>(ref), reason); };
  }

  detail::AnyStore store_;
};

}  // namespace worldkeep
