// Lets many systems contribute to a component that one of them owns. Each contributor emits a
// short-lived entity with a ChangeTarget and a payload, such as an amount of damage. Systems in
// between may adjust or remove it like any entity, and the last drains them all.
#pragma once

#include <utility>

#include "worldkeep/ecs/store.h"

namespace worldkeep {

template <class Kind>
struct ChangeTarget {
  static constexpr bool kImmutable = true;

  Ref<Kind> target;
  Ref<Kind> source;  // may be empty

  static ComponentType<Kind, ChangeTarget> Type() {
    return ComponentType<Kind, ChangeTarget>::Unregistered();
  }
};

// A change entity is never saved, so drain it in the tick that emits it.
template <class Kind, class T>
Ref<Kind> EmitChange(Store<Kind>& store, Ref<Kind> target, Component<Kind, T> payload,
                     Ref<Kind> source = {}) {
  return store.Spawn(ChangeTarget<Kind>::Type()({target, source}), std::move(payload));
}

// Removes every change with this payload, and calls `apply` with the ChangeTarget and the payload
// of each whose target is still there.
template <class Kind, class T, class Apply>
void DrainChanges(Store<Kind>& store, ComponentType<Kind, T> payload, Apply apply) {
  store.Select(ChangeTarget<Kind>::Type(), payload)
      .ForEach([&](Ref<Kind> change, const ChangeTarget<Kind>& target, const T& value) {
        if (store.Contains(target.target)) apply(target, value);
        store.commands().RemoveEntity(change, RemoveReason::kRemove);
      });
}

}  // namespace worldkeep
