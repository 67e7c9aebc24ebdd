// Changes to a store that wait until no entity is being looked at. They are played back, in order,
// after each system, each loop and each task of a world. One whose entity has gone by then does
// nothing. It is used on the store's thread.
#pragma once

#include <functional>
#include <utility>

#include "worldkeep/ecs/detail/any_store.h"

namespace worldkeep {

template <class Kind>
class CommandBuffer {
 public:
  explicit CommandBuffer(detail::AnyStore& store) : store_(&store) {}

  // The Ref can be given to further commands at once, and resolves after playback.
  Ref<Kind> AddEntity(Holder<Kind> holder, AddReason reason) {
    const detail::AnyRef ref = store_->Reserve();
    Run([store = store_, ref, holder = std::move(holder), reason]() mutable {
      store->Add(ref, std::move(holder.any()), reason);
    });
    return Ref<Kind>(ref);
  }

  void RemoveEntity(Ref<Kind> ref, RemoveReason reason) {
    Run([store = store_, ref, reason] { store->Destroy(ref.any(), reason).IgnoreError(); });
  }

  template <class T>
  void Put(Ref<Kind> ref, ComponentType<Kind, T> type, std::type_identity_t<T> value) {
    Run([store = store_, ref, type, value = std::move(value)]() mutable {
      store->Put(ref.any(), type.definition(), &value);
    });
  }

  template <class T>
  void Remove(Ref<Kind> ref, ComponentType<Kind, T> type) {
    Run([store = store_, ref, type] { store->Remove(ref.any(), type.definition()); });
  }

  // Any other work, in its turn.
  void Run(std::function<void()> command) { store_->Queue(std::move(command)); }

  // Plays the commands back now, unless a system or a loop is running.
  void PlayBack() { store_->PlayBack(); }

 private:
  detail::AnyStore* store_;
};

}  // namespace worldkeep
