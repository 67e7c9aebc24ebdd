// Lets code deep inside a call tell whoever runs the current step that it is about to need much
// memory, or to wait for the disk. The service listens, to bound memory and to schedule workers.
#pragma once

#include <cstddef>

namespace worldkeep {

// The newest one on a thread receives that thread's NeedMemory and NotePrepared. The base class
// ignores both, so a plain one keeps its scope from waiting for memory.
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

// Announces roughly the peak memory of the work on one object. In the service this waits for room,
// so no lock may be held that other calls need.
void NeedMemory(size_t bytes);
// Announces that a write has been prepared, and now waits for its turn and its sync.
void NotePrepared();

}  // namespace worldkeep
