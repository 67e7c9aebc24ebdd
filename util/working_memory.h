// Lets the service know of the memory that unpacking or editing is about to take, however deep in a
// call that happens.
#pragma once

#include <cstddef>

namespace worldkeep {

// While one exists, it hears what its thread needs. This one does nothing about it.
class StepObserver {
 public:
  StepObserver();
  StepObserver(const StepObserver&) = delete;
  StepObserver& operator=(const StepObserver&) = delete;
  virtual ~StepObserver();

  virtual void Need(size_t /*bytes*/) {}
  virtual void Prepared() {}

 private:
  StepObserver* outer_;
};

// Says about how much the work on one object will take at its peak. In the service this waits for
// room, so no lock may be held that other calls need.
void NeedMemory(size_t bytes);
// Says that a write has been prepared, and now waits for its turn and its sync.
void NotePrepared();

}  // namespace worldkeep
