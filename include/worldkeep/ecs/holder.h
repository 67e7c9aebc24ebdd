// An entity outside any store: its components, in order, ready to add or to save.
//
// What a holder does not understand, it keeps. A stored component that is unregistered, newer than
// its codec or invalid never becomes a live one, and is saved as it came, in its place. So are the
// unknown fields of a live one.
//
// A copy is a clone. Many threads may read a holder, or one may change it.
#pragma once

#include <any>
#include <memory>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "worldkeep/ecs/registry.h"

namespace worldkeep {

// A stored component that is kept without being live.
struct KeptComponent {
  std::string name;
  Value value;
  // OK if the component is simply not registered. Otherwise why it cannot be read, with the path.
  absl::Status problem;
};

namespace detail {

// A holder without its kind of store.
class AnyHolder {
 public:
  static AnyCodec MakeCodec(const AnyRegistry& registry);

  void* Find(std::type_index type) const;
  void* Find(const ComponentDefinition& definition) const;
  void* Put(const ComponentDefinition& definition, std::any value);
  bool Remove(std::string_view name);
  std::vector<std::string> Names() const;
  std::vector<const KeptComponent*> Kept() const;
  Document Encode() const;
  // As Encode has it. Null unless that component is live and saved.
  Value Encode(const ComponentDefinition& definition) const;
  absl::Status Decode(const AnyRegistry& registry, const Value& value);

  // Calls `visit` with the definition and the address of each live component.
  void ForEachLive(absl::FunctionRef<void(const ComponentDefinition&, const void*)> visit) const;

 private:
  friend class AnyStore;  // takes the values out, and keeps the rest

  struct Entry {
    const ComponentDefinition* definition = nullptr;  // null unless the component is live
    std::any value;
    // The stored form. For a live component, only if its codec alone would not write that back.
    std::shared_ptr<const KeptComponent> stored;

    const std::string& name() const { return stored ? stored->name : definition->name; }
  };

  static Entry ReadEntry(const ComponentDefinition* definition, const Field& field,
                         const absl::Status& migration);
  static Value WriteEntry(const Entry& entry);

  std::vector<Entry> entries_;
  // The stored holder less its components, unless that is just {"Components": {}}.
  std::shared_ptr<const Document> frame_;
};

}  // namespace detail

template <class Store>
class Holder {
 public:
  Holder() = default;

  // Holder(transform({.position = {0, 80, 0}}), health()).
  template <class... T>
  explicit Holder(Component<Store, T>... components) {
    (Put(components.type, std::move(components.value)), ...);
  }

  // Reads {"Components": {NAME: {...}, ...}}. Only a document of another shape fails; a component
  // that cannot be read is listed by Kept().
  static absl::StatusOr<Holder> Decode(const Registry<Store>& registry, const Value& value) {
    Holder holder;
    WK_RETURN_IF_ERROR(holder.holder_.Decode(registry.any(), value));
    return holder;
  }

  // For a component that has holders inside it.
  static Codec<Holder> CodecFor(const Registry<Store>& registry) {
    const detail::AnyCodec any = detail::AnyHolder::MakeCodec(registry.any());
    return {[](const Holder& holder) { return holder.Encode(); },
            [read = any.read](const Value& value, Holder& holder) {
              return read(value, &holder.holder_);
            },
            any.upgrade,
            {},
            {Shape::Kind::kHolder}};
  }

  // Leaves out transient components.
  Document Encode() const { return holder_.Encode(); }

  // Null if there is no live T. Valid until a component is put or removed.
  template <class T>
  const T* Get() const {
    return static_cast<const T*>(holder_.Find(typeid(T)));
  }
  template <class T>
  T* Get() {
    return static_cast<T*>(holder_.Find(typeid(T)));
  }

  // The same by handle, which also tells components apart that are defined by data.
  template <class T>
  const T* Get(ComponentType<Store, T> type) const {
    return static_cast<const T*>(holder_.Find(type.definition()));
  }
  template <class T>
  T* Get(ComponentType<Store, T> type) {
    return static_cast<T*>(holder_.Find(type.definition()));
  }

  // Adds the component at the end, or replaces it where it stands. Returns null, and changes
  // nothing, if that would overwrite a kept component: Remove that first to give it up.
  template <class T>
  T* Put(ComponentType<Store, T> type, std::type_identity_t<T> value) {
    return static_cast<T*>(holder_.Put(type.definition(), std::move(value)));
  }
  template <class T>
  T* Put(ComponentType<Store, T> type) {
    return Put(type, type.defaults());
  }

  // The live component, added with its defaults if there is none. Null as for Put.
  template <class T>
  T* Ensure(ComponentType<Store, T> type) {
    T* existing = Get(type);
    return existing != nullptr ? existing : Put(type);
  }

  // Removes a component, live or kept. Returns whether there was one.
  bool Remove(std::string_view name) { return holder_.Remove(name); }

  // Of every component, live or kept, in order.
  std::vector<std::string> Names() const { return holder_.Names(); }

  // Valid until the holder changes.
  std::vector<const KeptComponent*> Kept() const { return holder_.Kept(); }

  const detail::AnyHolder& any() const { return holder_; }
  detail::AnyHolder& any() { return holder_; }

 private:
  detail::AnyHolder holder_;
};

}  // namespace worldkeep
