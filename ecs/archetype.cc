#include "worldkeep/ecs/detail/archetype.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <new>

namespace worldkeep::detail {
namespace {

void* OrThrow(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

// Copies from kChunk to twice as many bytes, as two pieces that may overlap.
template <size_t kChunk>
void CopyEnds(std::byte* to, const std::byte* from, size_t size) {
  std::array<std::byte, kChunk> head;
  std::array<std::byte, kChunk> tail;
  std::memcpy(&head, from, kChunk);
  std::memcpy(&tail, from + size - kChunk, kChunk);
  std::memcpy(to, &head, kChunk);
  std::memcpy(to + size - kChunk, &tail, kChunk);
}

// Leaves `from` unconstructed. Most components are so small that a call would cost more than the
// copy.
[[gnu::always_inline]] inline void Relocate(const Archetype::Array& array, std::byte* to,
                                            std::byte* from) {
  const size_t size = array.stride;
  if (!array.trivial) {
    array.definition->ops->move_construct(to, from);
    array.definition->ops->destroy(from);
  } else if (size >= 8 && size <= 16) {
    CopyEnds<8>(to, from, size);
  } else if (size >= 4 && size < 8) {
    CopyEnds<4>(to, from, size);
  } else {
    std::memcpy(to, from, size);
  }
}

void Destroy(const Archetype::Array& array, uint32_t row) {
  if (!array.trivial) array.definition->ops->destroy(array.At(row));
}

}  // namespace

Archetype::Archetype(std::span<const ComponentDefinition* const> definitions) {
  for (const ComponentDefinition* definition : definitions) {
    arrays_.push_back({definition, definition->id, static_cast<uint32_t>(definition->ops->size),
                       definition->ops->trivial});
    has_saved_ = has_saved_ || definition->codec;
  }
  if (!definitions.empty()) by_id_.resize(definitions.back()->id + 1);
  for (const Array& array : arrays_) by_id_[array.id] = &array;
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

void Archetype::RemoveRow(uint32_t row) {
  const uint32_t last = --size_;
  for (const Array& array : arrays_) {
    Destroy(array, row);
    if (row != last) Relocate(array, array.At(row), array.At(last));
  }
  slots_[row] = slots_[last];
}

uint32_t Archetype::MoveRow(uint32_t row, Archetype& to) {
  const uint32_t last = size_ - 1;
  const uint32_t last_slot = slots_[last];
  const uint32_t new_row = to.AddRow(slots_[row]);
  const Array* target = to.arrays_.data();
  const Array* const end = target + to.arrays_.size();
  for (const Array& array : arrays_) {
    while (target != end && target->id < array.id) ++target;
    std::byte* gap = array.At(row);
    std::byte* filling = array.At(last);
    if (target != end && target->id == array.id) {
      Relocate(array, (target++)->At(new_row), gap);
    } else {
      Destroy(array, row);
    }
    if (row != last) Relocate(array, gap, filling);
  }
  slots_[row] = last_slot;
  size_ = last;
  return new_row;
}

void Archetype::SetNeighbour(uint32_t id, Archetype* neighbour) {
  if (id >= neighbours_.size()) neighbours_.resize(id + 1);
  neighbours_[id] = neighbour;
}

}  // namespace worldkeep::detail
