#include "worldkeep/ecs/archetype.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace worldkeep::detail {
namespace {

void* OrThrow(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

// Leaves `from` unconstructed.
void Relocate(const Archetype::Array& array, void* to, void* from) {
  if (array.trivial) {
    std::memcpy(to, from, array.stride);
  } else {
    array.definition->ops->move_construct(to, from);
    array.definition->ops->destroy(from);
  }
}

void Destroy(const Archetype::Array& array, uint32_t row) {
  if (!array.trivial) array.definition->ops->destroy(array.At(row));
}

}  // namespace

Archetype::Archetype(std::span<const ComponentDefinition* const> definitions) {
  for (const ComponentDefinition* definition : definitions) {
    arrays_.push_back({definition, definition->ops->size, definition->ops->trivial});
    has_saved_ = has_saved_ || definition->codec;
  }
  if (!definitions.empty()) by_id_.resize(definitions.back()->id + 1);
  for (const Array& array : arrays_) by_id_[array.definition->id] = &array;
}

Archetype::~Archetype() {
  for (const Array& array : arrays_) {
    for (uint32_t row = 0; row < size_; ++row) Destroy(array, row);
    std::free(array.data);
  }
  std::free(slots_);
}

// Where it may, this uses realloc, which moves a large array by remapping its pages.
void Archetype::Grow() {
  const size_t capacity = std::max<size_t>(size_t{2} * capacity_, 8);
  for (Array& array : arrays_) {
    const size_t alignment = array.definition->ops->alignment;
    const size_t bytes = capacity * array.stride;
    if (array.trivial && alignment <= alignof(std::max_align_t)) {
      array.data = static_cast<std::byte*>(OrThrow(std::realloc(array.data, bytes)));
      continue;
    }
    auto* data = static_cast<std::byte*>(OrThrow(std::aligned_alloc(alignment, bytes)));
    for (size_t row = 0; row < size_; ++row) {
      Relocate(array, data + row * array.stride, array.At(row));
    }
    std::free(std::exchange(array.data, data));
  }
  slots_ = static_cast<uint32_t*>(OrThrow(std::realloc(slots_, capacity * sizeof(uint32_t))));
  capacity_ = capacity;
}

void Archetype::CloseGap(uint32_t row) {
  if (row == --size_) return;
  for (const Array& array : arrays_) Relocate(array, array.At(row), array.At(size_));
  slots_[row] = slots_[size_];
}

void Archetype::RemoveRow(uint32_t row) {
  for (const Array& array : arrays_) Destroy(array, row);
  CloseGap(row);
}

uint32_t Archetype::MoveRow(uint32_t row, Archetype& to) {
  const uint32_t new_row = to.AddRow(slots_[row]);
  for (const Array& array : arrays_) {
    if (const Array* target = to.Find(array.definition->id)) {
      Relocate(array, target->At(new_row), array.At(row));
    } else {
      Destroy(array, row);
    }
  }
  CloseGap(row);
  return new_row;
}

void Archetype::SetNeighbour(uint32_t id, Archetype* neighbour) {
  if (id >= neighbours_.size()) neighbours_.resize(id + 1);
  neighbours_[id] = neighbour;
}

}  // namespace worldkeep::detail
