// A component is a copyable struct with a default constructor. One without members is a tag. One
// with `static constexpr bool kImmutable = true` can be replaced in a store, but not edited, so a
// RefChangeSystem sees its every change.
//
// A ComponentType is the handle that names a component to holders, stores and queries. Threads may
// share it.
#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

template <class T>
concept Immutable = T::kImmutable;

struct ComponentOptions {
  std::string description{};
  // A stored component of one of these names loads as this one, and is saved under the new name.
  std::vector<std::string> former_names{};
  // The name that saves already have for it, in any case. It takes the place of the declared one
  // wherever the component is named.
  std::string stored_as{};
};

namespace detail {

// How to handle values of one C++ type without knowing it.
struct TypeOps {
  std::type_index type;
  size_t size;
  size_t alignment;
  bool trivial;
  void (*move_construct)(void* to, void* from);
  void (*destroy)(void*);
  std::any (*copy_out)(const void*);
  std::any (*move_out)(void*);
  void* (*address)(std::any&);  // null if it holds another type
};

template <class T>
const TypeOps* OpsOf() {
  static const TypeOps kOps{
      typeid(T),
      sizeof(T),
      alignof(T),
      std::is_trivially_copyable_v<T>,
      [](void* to, void* from) { new (to) T(std::move(*static_cast<T*>(from))); },
      [](void* value) { std::destroy_at(static_cast<T*>(value)); },
      [](const void* value) { return std::any(*static_cast<const T*>(value)); },
      [](void* value) { return std::any(std::move(*static_cast<T*>(value))); },
      [](std::any& value) -> void* { return std::any_cast<T>(&value); }};
  return &kOps;
}

// Small numbers, unique in the process, so that a store can index by them.
uint32_t NextComponentId();

// A bare std::any could itself hold a Status, which would make a StatusOr of it ambiguous.
struct AnyComponent {
  std::any value;
};

struct ComponentDefinition {
  std::string name;
  const TypeOps* ops;
  std::any defaults;
  std::optional<AnyCodec> codec{};  // none for a component that is never saved
  ComponentOptions options{};
  uint32_t id = NextComponentId();

  // These need a codec. Read takes a value of the current version, and Load one of any.
  absl::StatusOr<AnyComponent> Read(const Value& value) const;
  absl::StatusOr<AnyComponent> Load(Value value) const;
  Value Write(const std::any& object) const;
};

std::string TypeName(std::type_index type);
[[noreturn]] void DieUnregistered(std::type_index type);

}  // namespace detail

template <class Store, class T>
struct Component;

// `Store` keeps the components of entities and of chunks from being mixed up.
template <class Store, class T>
class ComponentType {
 public:
  // One to assign to later, as a plugin does. To use it before that is a bug, and aborts.
  ComponentType() = default;
  explicit ComponentType(const detail::ComponentDefinition* definition) : definition_(definition) {}

  // T as a component that no registry knows. It works like any other, and is never saved.
  static ComponentType Unregistered() {
    static const auto* const kDefinition =  // never destroyed: a store may be a static too
        new detail::ComponentDefinition{detail::TypeName(typeid(T)), detail::OpsOf<T>(), T{}};
    return ComponentType(kDefinition);
  }

  // A value together with its type, for making an entity.
  Component<Store, T> operator()(T value) const { return {*this, std::move(value)}; }
  Component<Store, T> operator()() const { return {*this, defaults()}; }

  const std::string& name() const { return definition().name; }
  const T& defaults() const { return *std::any_cast<T>(&definition().defaults); }

  const detail::ComponentDefinition& definition() const {
    if (definition_ == nullptr) detail::DieUnregistered(typeid(T));
    return *definition_;
  }

 private:
  const detail::ComponentDefinition* definition_ = nullptr;
};

template <class Store, class T>
struct Component {
  ComponentType<Store, T> type;
  T value;
};

}  // namespace worldkeep
