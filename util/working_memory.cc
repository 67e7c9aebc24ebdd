#include "util/working_memory.h"

#include <utility>

namespace worldkeep {
namespace {

thread_local MemoryWatch* memory_watch = nullptr;

}  // namespace

MemoryWatch::MemoryWatch() : outer_(std::exchange(memory_watch, this)) {}

MemoryWatch::~MemoryWatch() { memory_watch = outer_; }

void NeedMemory(size_t bytes) {
  if (memory_watch != nullptr) memory_watch->Need(bytes);
}

void NotePrepared() {
  if (memory_watch != nullptr) memory_watch->Prepared();
}

}  // namespace worldkeep
