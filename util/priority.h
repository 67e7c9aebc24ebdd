// The priority of threads that work in the background.
#pragma once

namespace worldkeep {

// From now on the calling thread gives way to those that serve games. On a busy core it still gets
// a tenth of the time.
void LowerThreadPriority();
// Whether it has called that.
bool HasLowPriority();

}  // namespace worldkeep
