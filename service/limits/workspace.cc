#include "service/limits/workspace.h"

#include <malloc.h>

#include "service/limits/fair_pool.h"

namespace worldkeep {
namespace {

// Enough for any ordinary column. Up to this a step neither counts nor waits: the number of threads
// bounds these.
constexpr size_t kOrdinaryBytes = size_t{8} << 20;
// Beyond either of these, the rest of the step runs at low priority.
constexpr size_t kHeavyBytes = size_t{32} << 20;
constexpr std::chrono::milliseconds kHeavyTime(10);

}  // namespace

void Workspace::Use::Keep(size_t bytes) {
  kept_ = bytes;
  Need(0);
}

void Workspace::Use::Need(size_t bytes) {
  const size_t wanted = kept_ + bytes;
  if (wanted > kHeavyBytes || ThreadTime() - start_ > kHeavyTime) FairPool::LowerTaskPriority();
  if (wanted <= std::max(taken_, kOrdinaryBytes)) return;
  MutexLock lock(space_.mutex_);
  // One that has begun goes first, and goes on when no other will give anything back.
  space_.line_.insert(taken_ > 0 ? space_.line_.begin() : space_.line_.end(), this);
  space_.taken_in_line_ += taken_;
  while (space_.line_.front() != this || (space_.taken_ - taken_ + wanted > space_.limit_ &&
                                          space_.taken_ != space_.taken_in_line_))
    space_.changed_.Wait(lock);
  space_.line_.pop_front();
  space_.taken_in_line_ -= taken_;
  space_.taken_ += wanted - taken_;
  taken_ = wanted;
  space_.changed_.NotifyAll();
}

void Workspace::Use::Prepared() { FairPool::NoteWaiting(); }

Workspace::Use::~Use() {
  if (taken_ == 0) return;
  // Otherwise each thread keeps for itself the most that it has ever had.
  if (taken_ > space_.limit_ / 4) malloc_trim(0);
  const MutexLock lock(space_.mutex_);
  space_.taken_ -= taken_;
  space_.changed_.NotifyAll();
}

}  // namespace worldkeep
