#include "util/priority.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace worldkeep {
namespace {

thread_local bool has_low_priority = false;

}  // namespace

bool HasLowPriority() { return has_low_priority; }

void LowerThreadPriority() {
  has_low_priority = true;
  // The first version of Linux's sched_attr, which glibc does not declare.
  struct {
    uint32_t size = 48;
    uint32_t policy = SCHED_BATCH;
    uint64_t flags = 0;
    int32_t nice = 10;
    uint32_t priority = 0;
    // Since Linux 6.12, a thread that wakes interrupts at once one that has asked for longer turns.
    // They stay short, since such a thread may wait for its turn with a lock that games need.
    uint64_t turn_nanoseconds = 4'000'000;
    uint64_t deadline = 0;
    uint64_t period = 0;
  } attributes;
  // It fails if the priority is lower already, or in some sandboxes. Nothing depends on it.
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace worldkeep
