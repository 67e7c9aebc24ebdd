// Runs a job to its end.
#pragma once

#include <condition_variable>

#include "storage/job_runner.h"

namespace worldkeep {

inline absl::StatusOr<Job> RunToEnd(Universe& universe, const JobRequest& request) {
  std::mutex mutex;
  std::condition_variable changed;
  int wakes = 0;
  JobRunner runner(universe, [](const Document&) {});
  WK_ASSIGN_OR_RETURN(const auto watch, runner.Start(request, [&] {
    const std::lock_guard lock(mutex);
    ++wakes;
    changed.notify_one();
  }));
  while (!watch->Latest().result) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return std::exchange(wakes, 0) > 0; });
  }
  return *watch->Latest().result;
}

}  // namespace worldkeep
