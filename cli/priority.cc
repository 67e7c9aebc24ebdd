#include "worldkeep/cli/priority.h"

#include <sys/resource.h>
#include <unistd.h>

namespace worldkeep::cli {

void YieldToGames() {
  constexpr int kLowest = 19;
  setpriority(PRIO_PROCESS, gettid(), kLowest);  // on Linux each thread has its own
}

}  // namespace worldkeep::cli
