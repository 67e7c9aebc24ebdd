// The threads that end leases and trim history for as long as a universe is open.
#pragma once

#include <thread>

#include "storage/universe.h"

namespace worldkeep {

class BackgroundTasks {
 public:
  BackgroundTasks(Universe& universe, const EventSink& log);
  // Collects a little more garbage, for the sake of programs that are over before anything else
  // would.
  ~BackgroundTasks();

 private:
  Universe& universe_;
  std::jthread expirer_;
  std::jthread collector_;
};

}  // namespace worldkeep
