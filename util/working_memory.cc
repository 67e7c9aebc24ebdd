#include "util/working_memory.h"

#include <utility>

namespace worldkeep {
namespace {

thread_local StepObserver* memory_watch = nullptr;

}  // namespace

StepObserver::StepObserver() : outer_(std::exchange(memory_watch, this)) {}

StepObserver::~StepObserver() { memory_watch = outer_; }

void NeedMemory(size_t bytes) {
  if (memory_watch != nullptr) memory_watch->Need(bytes);
}

void NotePrepared() {
  if (memory_watch != nullptr) memory_watch->Prepared();
}

}  // namespace worldkeep
