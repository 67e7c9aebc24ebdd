// Chooses entities by the components that they have: `player && !dead`, `burning || poisoned`. It
// is worked out once for each set of components, not for each entity. Threads may share it.
#pragma once

#include <functional>
#include <type_traits>

#include "worldkeep/ecs/detail/archetype.h"

namespace worldkeep {
namespace detail {

// Empty to match everything.
using AnyQuery = std::function<bool(const Archetype&)>;

inline bool Matches(const AnyQuery& query, const Archetype& archetype) {
  return !query || query(archetype);
}

AnyQuery Having(const ComponentDefinition& definition);
AnyQuery Both(AnyQuery a, AnyQuery b);
AnyQuery Either(AnyQuery a, AnyQuery b);
AnyQuery Not(AnyQuery query);

}  // namespace detail

template <class Store>
class Query {
 public:
  // Matches every entity.
  Query() = default;

  template <class T>
  Query(ComponentType<Store, T> type)  // NOLINT(google-explicit-constructor)
      : query_(detail::Having(type.definition())) {}

  explicit Query(detail::AnyQuery query) : query_(std::move(query)) {}

  const detail::AnyQuery& any() const { return query_; }

 private:
  detail::AnyQuery query_;
};

template <class Store>
Query<Store> operator&&(const Query<Store>& a, const std::type_identity_t<Query<Store>>& b) {
  return Query<Store>(detail::Both(a.any(), b.any()));
}

template <class Store>
Query<Store> operator||(const Query<Store>& a, const std::type_identity_t<Query<Store>>& b) {
  return Query<Store>(detail::Either(a.any(), b.any()));
}

template <class Store>
Query<Store> operator!(const Query<Store>& query) {
  return Query<Store>(detail::Not(query.any()));
}

template <class Store, class T>
Query<Store> operator&&(ComponentType<Store, T> a, const std::type_identity_t<Query<Store>>& b) {
  return Query<Store>(a) && b;
}

template <class Store, class T>
Query<Store> operator||(ComponentType<Store, T> a, const std::type_identity_t<Query<Store>>& b) {
  return Query<Store>(a) || b;
}

template <class Store, class T>
Query<Store> operator!(ComponentType<Store, T> type) {
  return !Query<Store>(type);
}

}  // namespace worldkeep
