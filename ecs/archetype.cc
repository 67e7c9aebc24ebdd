#include "worldkeep/ecs/detail/archetype.h"

#include <sys/mman.h>
#include <unistd.h>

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

// Filling a large array is mostly page faults, unless it gets huge pages.
void* Resize(void* memory, size_t bytes) {
  constexpr size_t kLargeBytes = size_t{4} << 20;
  auto* resized = static_cast<std::byte*>(OrThrow(std::realloc(memory, bytes)));
  if (bytes < kLargeBytes) return resized;
  const size_t into_page = reinterpret_cast<uintptr_t>(resized) % sysconf(_SC_PAGESIZE);
  madvise(resized - into_page, into_page + bytes, MADV_HUGEPAGE);  // only a hint
  return resized;
}

// Copies from kChunk to twice as many bytes, as two pieces that may overlap. Most components are so
// small that a call would cost more than the copy.
template <size_t kChunk>
void CopyEnds(std::byte* to, const std::byte* from, size_t size) {
  std::array<std::byte, kChunk> head;
  std::array<std::byte, kChunk> tail;
  std::memcpy(&head, from, kChunk);
  std::memcpy(&tail, from + size - kChunk, kChunk);
  std::memcpy(to, &head, kChunk);
  std::memcpy(to + size - kChunk, &tail, kChunk);
}

// Leaves `from` unconstructed.
void Relocate(const Archetype::Array& array, std::byte* to, std::byte* from) {
  if (array.trivial) {
    std::memcpy(to, from, array.stride);
    return;
  }
  array.definition->ops->move_construct(to, from);
  array.definition->ops->destroy(from);
}

// What is at `gap` goes to `place`, or is destroyed if that is null.
[[gnu::noinline]] void MoveAndFill(const Archetype::Array& array, std::byte* place, std::byte* gap,
                                   std::byte* filling) {
  if (place != nullptr) {
    Relocate(array, place, gap);
  } else if (!array.trivial) {
    array.definition->ops->destroy(gap);
  }
  if (gap != filling) Relocate(array, gap, filling);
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
    for (uint32_t row = 0; !array.trivial && row < size_; ++row)
      array.definition->ops->destroy(array.At(row));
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
      array.data = static_cast<std::byte*>(Resize(array.data, bytes));
      continue;
    }
    auto* data = static_cast<std::byte*>(OrThrow(std::aligned_alloc(alignment, bytes)));
    for (size_t row = 0; row < size_; ++row) {
      Relocate(array, data + row * array.stride, array.At(row));
    }
    std::free(std::exchange(array.data, data));
  }
  slots_ = static_cast<uint32_t*>(Resize(slots_, capacity * sizeof(uint32_t)));
  capacity_ = capacity;
}

void Archetype::RemoveRow(uint32_t row) {
  const uint32_t last = --size_;
  for (const Array& array : arrays_) MoveAndFill(array, nullptr, array.At(row), array.At(last));
  slots_[row] = slots_[last];
}

uint32_t Archetype::MoveRow(uint32_t row, Archetype& to) {
  const uint32_t last = --size_;
  const uint32_t new_row = to.AddRow(slots_[row]);
  slots_[row] = slots_[last];
  const Array* const* const targets = to.by_id_.data();
  const size_t ids = to.by_id_.size();
  for (const Array& array : arrays_) {
    const size_t size = array.stride;
    std::byte* gap = array.At(row);
    std::byte* filling = array.At(last);
    const Array* target = array.id < ids ? targets[array.id] : nullptr;
    std::byte* place = target == nullptr ? nullptr : target->data + new_row * size;
    if (array.trivial && size >= 8 && size <= 16) {
      if (place != nullptr) CopyEnds<8>(place, gap, size);
      CopyEnds<8>(gap, filling, size);
    } else if (array.trivial && size >= 4 && size < 8) {
      if (place != nullptr) CopyEnds<4>(place, gap, size);
      CopyEnds<4>(gap, filling, size);
    } else {
      MoveAndFill(array, place, gap, filling);
    }
  }
  return new_row;
}

void Archetype::SetNeighbour(uint32_t id, Archetype* neighbour) {
  if (id >= neighbours_.size()) neighbours_.resize(id + 1);
  neighbours_[id] = neighbour;
}

}  // namespace worldkeep::detail
