// The components that one kind of store can hold, each defined once.
//
// Register everything before other threads use the registry; after that they may share it. It must
// outlive every holder and handle made from it.
#pragma once

#include <any>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>

#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {
namespace detail {

struct ComponentDefinition {
  std::string name;
  std::type_index type;
  std::optional<AnyCodec> codec;  // none for a component that is never saved
  std::any (*make)();
  void* (*address)(std::any&);
};

// A registry without its kind of store.
class AnyRegistry {
 public:
  AnyRegistry() = default;
  AnyRegistry(const AnyRegistry&) = delete;
  AnyRegistry& operator=(const AnyRegistry&) = delete;

  absl::StatusOr<const ComponentDefinition*> Add(ComponentDefinition definition);
  const ComponentDefinition* Find(std::string_view name) const;

 private:
  std::map<std::string, ComponentDefinition, std::less<>> definitions_;
};

}  // namespace detail

template <class Store>
class Registry;

// A handle to the definition of component T. `Store` keeps the components of entities and of chunks
// from being mixed up.
template <class Store, class T>
class ComponentType {
 public:
  const std::string& name() const { return definition_->name; }
  const detail::ComponentDefinition& definition() const { return *definition_; }

 private:
  friend class Registry<Store>;
  explicit ComponentType(const detail::ComponentDefinition* definition) : definition_(definition) {}

  const detail::ComponentDefinition* definition_;
};

template <class Store>
class Registry {
 public:
  // Defines a saved component. T is copyable and has a default constructor. Fails if the name does
  // not start with an uppercase letter, the name or T is taken, or the codec is declared wrongly.
  template <class T>
  absl::StatusOr<ComponentType<Store, T>> Register(std::string name, const Codec<T>& codec) {
    return Add<T>(std::move(name), codec.any());
  }

  template <class T>
  absl::StatusOr<ComponentType<Store, T>> Register(std::string name, const BuilderCodec<T>& codec) {
    return Register(std::move(name), codec.Build());
  }

  // Defines a component that is never saved.
  template <class T>
  absl::StatusOr<ComponentType<Store, T>> RegisterTransient(std::string name) {
    return Add<T>(std::move(name), std::nullopt);
  }

  const detail::AnyRegistry& any() const { return registry_; }

 private:
  template <class T>
  absl::StatusOr<ComponentType<Store, T>> Add(std::string name,
                                              std::optional<detail::AnyCodec> codec) {
    WK_ASSIGN_OR_RETURN(
        const detail::ComponentDefinition* definition,
        registry_.Add({std::move(name), typeid(T), std::move(codec), [] { return std::any(T{}); },
                       [](std::any& value) -> void* { return std::any_cast<T>(&value); }}));
    return ComponentType<Store, T>(definition);
  }

  detail::AnyRegistry registry_;
};

}  // namespace worldkeep
