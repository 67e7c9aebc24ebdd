// Loops over the entities of a store that have certain components:
//
//   store.Select(Mutable(position), velocity).Where(!frozen)
//       .ForEach([](Position& position, const Velocity& velocity) { ... });
//
// In a World, a loop with a Mutable saved component marks it as changed: where its bytes differ
// afterwards if it is trivially copyable, and otherwise in every entity that the loop reaches. To
// change a few of those among many, read them and call Store::Edit. A view is used on its store's
// thread; keeping one saves finding its archetypes again.
#pragma once

#include <array>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "worldkeep/ecs/detail/any_store.h"

namespace worldkeep {

template <class Kind, class T>
struct MutableType {
  ComponentType<Kind, T> type;
};

// Asks a view for a component to change in place.
template <class Kind, class T>
  requires(!Immutable<T>)
MutableType<Kind, T> Mutable(ComponentType<Kind, T> type) {
  return {type};
}

// The entities that a set of spans belongs to.
template <class Kind>
class Refs {
 public:
  Refs(const detail::AnyStore& store, const detail::Archetype& archetype)
      : store_(&store), slots_(archetype.slots(), archetype.size()) {}

  size_t size() const { return slots_.size(); }
  Ref<Kind> operator[](size_t row) const { return Ref<Kind>(store_->RefOfSlot(slots_[row])); }

 private:
  const detail::AnyStore* store_;
  std::span<const uint32_t> slots_;
};

namespace detail {

// What an argument of Select gives the loop. There is none for a component of another kind of
// store.
template <class Kind, class Argument>
struct Access;

template <class Kind, class T>
struct Access<Kind, ComponentType<Kind, T>> {
  using Element = const T;
  static const ComponentDefinition* Of(ComponentType<Kind, T> type) { return &type.definition(); }
};

template <class Kind, class T>
struct Access<Kind, MutableType<Kind, T>> {
  using Element = T;
  static const ComponentDefinition* Of(MutableType<Kind, T> it) { return &it.type.definition(); }
};

class AnyView {
 public:
  AnyView(AnyStore& store, std::vector<const ComponentDefinition*> components,
          std::span<const bool> writes);

  void Narrow(AnyQuery query);
  // Calls `visit` with each matching archetype that has entities, while the store is locked.
  void Visit(absl::FunctionRef<void(const Archetype&)> visit);

  AnyStore& store() const { return *store_; }
  void* Data(const Archetype& archetype, size_t component) const {
    return archetype.Find(components_[component]->id)->data;
  }
  const std::vector<const ComponentDefinition*>& written() const { return written_; }

 private:
  void VisitAndCompare(const Archetype& archetype, absl::FunctionRef<void(const Archetype&)> visit);

  AnyStore* store_;
  std::vector<const ComponentDefinition*> components_;
  std::vector<const ComponentDefinition*> written_;
  bool writes_saved_ = false;
  AnyQuery query_;
  std::vector<Archetype*> matches_;
  size_t examined_ = 0;             // how many of the store's archetypes
  std::vector<std::byte> scratch_;  // kept for its capacity
};

}  // namespace detail

// Each Element is `const T` for a component that is read, and `T` for one that is changed.
template <class Kind, class... Element>
class View {
 public:
  View(detail::AnyStore& store, std::vector<const detail::ComponentDefinition*> components)
      : view_(store, std::move(components),
              std::array<bool, sizeof...(Element)>{!std::is_const_v<Element>...}) {}

  // The same, for only those entities that also match `query`.
  View Where(const Query<Kind>& query) const {
    View narrowed = *this;
    narrowed.view_.Narrow(query.any());
    return narrowed;
  }

  // `visit` takes a reference to each component, after the entity's Ref if it likes.
  template <class Visit>
  void ForEach(Visit&& visit) {
    ForEachSpan([&visit](Refs<Kind> refs, std::span<Element>... spans) {
      for (size_t row = 0, rows = refs.size(); row < rows; ++row) {
        if constexpr (std::is_invocable_v<Visit&, Element&...>) {
          visit(spans[row]...);
        } else {
          visit(refs[row], spans[row]...);
        }
      }
    });
  }

  // `visit` takes a std::span of each component, after the Refs if it likes. It is called once for
  // each archetype, so its own loop runs over plain arrays.
  template <class Visit>
  void ForEachSpan(Visit&& visit) {
    view_.Visit([&](const detail::Archetype& archetype) {
      VisitSpans(visit, archetype, std::index_sequence_for<Element...>());
    });
  }

  const detail::AnyView& any() const { return view_; }

 private:
  template <class Visit, size_t... kIndex>
  void VisitSpans(Visit& visit, const detail::Archetype& archetype,
                  std::index_sequence<kIndex...>) {
    if constexpr (std::is_invocable_v<Visit&, std::span<Element>...>) {
      visit(std::span(static_cast<Element*>(view_.Data(archetype, kIndex)), archetype.size())...);
    } else {
      visit(Refs<Kind>(view_.store(), archetype),
            std::span(static_cast<Element*>(view_.Data(archetype, kIndex)), archetype.size())...);
    }
  }

  detail::AnyView view_;
};

}  // namespace worldkeep
