// The priority of threads that work in the background.
#pragma once

namespace worldkeep {

// From now on the calling thread runs at low priority, behind those that serve games. On a busy
// core it still gets a tenth of the time.
void LowerThreadPriority();
// Whether the calling thread has called LowerThreadPriority.
bool HasLowPriority();

}  // namespace worldkeep
