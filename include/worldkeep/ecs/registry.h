// The components that one kind of store can hold, each defined once.
//
// Register everything before other threads use the registry; after that they may share it. It must
// outlive every holder, store and handle made from it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "worldkeep/codecs/builder_codec.h"
#include "worldkeep/ecs/component.h"
#include "worldkeep/ecs/data_component.h"

namespace worldkeep {

// Takes the stored value of a retired component, and changes the entity's other stored components
// to suit. If it fails, they all stay as they were.
using Migration = std::function<absl::Status(const Value& retired, Document& components)>;

namespace detail {

// A registry without its kind of store.
class AnyRegistry {
 public:
  using Definitions = std::map<std::string, ComponentDefinition, std::less<>>;
  using Retired = std::map<std::string, Migration, std::less<>>;

  AnyRegistry() = default;
  AnyRegistry(const AnyRegistry&) = delete;
  AnyRegistry& operator=(const AnyRegistry&) = delete;

  absl::StatusOr<const ComponentDefinition*> Add(ComponentDefinition definition);
  absl::StatusOr<const ComponentDefinition*> AddJson(std::string_view json);
  absl::Status Retire(std::string name, Migration migration);

  const ComponentDefinition* Find(std::string_view name) const;

  // Whether any of an entity's stored components has been renamed or retired.
  bool HasFormerNames(const Document& components) const;
  // Renames and migrates those. Returns why each that is left could not be, by its name.
  std::map<std::string, absl::Status> Migrate(Document& components) const;

  const Definitions& definitions() const { return definitions_; }
  const Retired& retired() const { return retired_; }

 private:
  absl::Status CheckFree(std::string_view name) const;
  absl::Status MigrateOne(const std::string& name, Document& components) const;

  Definitions definitions_;
  Retired retired_;
  std::map<std::string, const ComponentDefinition*, std::less<>> renamed_;
};

}  // namespace detail

template <class Store>
class Registry {
 public:
  // Defines a saved component. Fails if the name does not start with an uppercase letter, the name
  // or T is taken, or the codec is declared wrongly.
  template <class T>
  absl::StatusOr<ComponentType<Store, T>> Register(std::string name, const Codec<T>& codec,
                                                   ComponentOptions options = {}) {
    return Handle<T>(
        registry_.Add({std::move(name), detail::OpsOf<T>(), T{}, codec.any(), std::move(options)}));
  }

  template <class T>
  absl::StatusOr<ComponentType<Store, T>> Register(std::string name, const BuilderCodec<T>& codec,
                                                   ComponentOptions options = {}) {
    return Register(std::move(name), codec.Build(), std::move(options));
  }

  // Defines a component that is never saved.
  template <class T>
  absl::StatusOr<ComponentType<Store, T>> RegisterTransient(std::string name,
                                                            std::string description = {}) {
    return Handle<T>(
        registry_.Add({std::move(name), detail::OpsOf<T>(), T{}, {}, {std::move(description)}}));
  }

  // Defines a saved component by data: {"Name": "Mana", "Fields": [...]}. docs/components.md lists
  // the keys.
  absl::StatusOr<ComponentType<Store, DataComponent>> RegisterJson(std::string_view json) {
    return Handle<DataComponent>(registry_.AddJson(json));
  }

  // Says what becomes of a stored component that the game no longer has. Its name stays taken.
  absl::Status Retire(std::string name, Migration migration) {
    return registry_.Retire(std::move(name), std::move(migration));
  }

  const detail::AnyRegistry& any() const { return registry_; }

 private:
  template <class T>
  static absl::StatusOr<ComponentType<Store, T>> Handle(
      const absl::StatusOr<const detail::ComponentDefinition*>& definition) {
    if (!definition.ok()) return definition.status();
    return ComponentType<Store, T>(*definition);
  }

  detail::AnyRegistry registry_;
};

}  // namespace worldkeep
