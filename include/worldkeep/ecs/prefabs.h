// Named templates for entities, written as JSON:
//
//   {"Extends": "Particle", "Components": {"Homing": {}, "Velocity": {"Max": 3}}}
//
// "Extends" is optional, and names a prefab that was added before. Documents merge with it key by
// key, and a null component takes the inherited one away. Once all are added, threads may share it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "worldkeep/ecs/holder.h"

namespace worldkeep {
namespace detail {

class AnyPrefabs {
 public:
  explicit AnyPrefabs(const AnyRegistry& registry) : registry_(&registry) {}

  absl::Status Add(const std::string& name, std::string_view json);
  absl::StatusOr<AnyHolder> Make(std::string_view name) const;

 private:
  struct Prefab {
    Document components;
    AnyHolder holder;
  };

  absl::StatusOr<Prefab> Read(std::string_view json) const;
  absl::StatusOr<const Prefab*> Find(std::string_view name) const;

  const AnyRegistry* registry_;
  std::map<std::string, Prefab, std::less<>> prefabs_;
};

}  // namespace detail

template <class Store>
class Prefabs {
 public:
  explicit Prefabs(const Registry<Store>& registry) : prefabs_(registry.any()) {}

  // A person wrote this, so unlike stored data it is refused, with the path, if a component or a
  // field is unknown or invalid.
  absl::Status Add(const std::string& name, std::string_view json) {
    return prefabs_.Add(name, json);
  }

  // A new holder, to adjust and add to a store. NOT_FOUND if there is no such prefab.
  absl::StatusOr<Holder<Store>> Make(std::string_view name) const {
    Holder<Store> holder;
    WK_ASSIGN_OR_RETURN(holder.any(), prefabs_.Make(name));
    return holder;
  }

 private:
  detail::AnyPrefabs prefabs_;
};

}  // namespace worldkeep
