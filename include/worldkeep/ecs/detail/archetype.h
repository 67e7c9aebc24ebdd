// The entities of a store that have one set of components: a row each, and one contiguous array for
// each component. It is a header of its own only so that loops over it can be inlined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "worldkeep/ecs/component.h"

namespace worldkeep::detail {

class Archetype {
 public:
  struct Array {
    const ComponentDefinition* definition;
    uint32_t id;
    uint32_t stride;
    bool trivial;
    std::byte* data = nullptr;

    std::byte* At(size_t row) const { return data + row * stride; }
  };

  // `definitions` are in the order of their ids.
  explicit Archetype(std::span<const ComponentDefinition* const> definitions);
  Archetype(const Archetype&) = delete;
  Archetype& operator=(const Archetype&) = delete;
  ~Archetype();

  // Null if these entities lack the component.
  const Array* Find(uint32_t id) const { return id < by_id_.size() ? by_id_[id] : nullptr; }

  // The row that AddRow will return. There is room for it.
  uint32_t NextRow() {
    if (size_ == capacity_) Grow();
    return size_;
  }
  // The caller then constructs its components.
  uint32_t AddRow(uint32_t slot) {
    const uint32_t row = NextRow();
    size_ = row + 1;
    slots_[row] = slot;
    return row;
  }

  // These two fill the gap with the last row. MoveRow destroys the components that `to` lacks, and
  // leaves those that only `to` has for the caller to construct.
  void RemoveRow(uint32_t row);
  uint32_t MoveRow(uint32_t row, Archetype& to);

  // The archetype with one component more or less, or null if that has not been looked for yet.
  Archetype* Neighbour(uint32_t id) const {
    return id < neighbours_.size() ? neighbours_[id] : nullptr;
  }
  void SetNeighbour(uint32_t id, Archetype* neighbour);

  uint32_t size() const { return size_; }
  const uint32_t* slots() const { return slots_; }
  const std::vector<Array>& arrays() const { return arrays_; }
  bool has_saved() const { return has_saved_; }

  // Whether every row counts as changed, because a loop was given a saved component to write.
  bool all_changed = false;
  // Whether a hook or a RefSystem has to hear of an entity that is spawned here.
  bool spawns_heard = true;

 private:
  void Grow();

  std::vector<Array> arrays_;
  std::vector<const Array*> by_id_;
  std::vector<Archetype*> neighbours_;
  uint32_t* slots_ = nullptr;  // of each row's entity in the store
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
  bool has_saved_ = false;
};

}  // namespace worldkeep::detail
