#include "util/working_memory.h"

#include <utility>

namespace worldkeep {
namespace {

thread_local StepObserver* step_observer = nullptr;

}  // namespace

StepObserver::StepObserver() : outer_(std::exchange(step_observer, this)) {}

StepObserver::~StepObserver() { step_observer = outer_; }

void NeedMemory(size_t bytes) {
  if (step_observer != nullptr) step_observer->Need(bytes);
}

void NotePrepared() {
  if (step_observer != nullptr) step_observer->Prepared();
}

}  // namespace worldkeep
