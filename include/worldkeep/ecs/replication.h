// What a game sends to its players about an entity. A field is sent because it is declared
// Replicated for that audience, at every depth, and never because it happens to be there: kept
// components and unknown fields are not.
#pragma once

#include "worldkeep/ecs/store.h"

namespace worldkeep {
namespace detail {

Document Replicate(const AnyHolder& holder, Audience viewer);
Document Replicate(const AnyStore& store, AnyRef ref, Audience viewer);

}  // namespace detail

// {COMPONENT: {FIELD: value, ...}, ...}, without the components that have no field for the viewer.
template <class Kind>
Document Replicate(const Holder<Kind>& holder, Audience viewer) {
  return detail::Replicate(holder.any(), viewer);
}

// Empty if the entity is not there.
template <class Kind>
Document Replicate(const Store<Kind>& store, Ref<Kind> ref, Audience viewer) {
  return detail::Replicate(store.any(), ref.any(), viewer);
}

}  // namespace worldkeep
