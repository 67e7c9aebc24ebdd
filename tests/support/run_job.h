// Runs a job to its end.
#pragma once

#include <condition_variable>

#include "service/job_runner.h"

namespace worldkeep {

inline absl::StatusOr<Job> RunToEnd(Universe& universe, const JobRequest& request) {
  std::mutex mutex;
  std::condition_variable news;
  int wakes = 0;
  JobRunner runner(universe, [](const Document&) {});
  WK_ASSIGN_OR_RETURN(const auto watch, runner.Start(request, [&] {
    const std::lock_guard lock(mutex);
    ++wakes;
    news.notify_one();
  }));
  while (!watch->Look().outcome) {
    std::unique_lock lock(mutex);
    news.wait(lock, [&] { return std::exchange(wakes, 0) > 0; });
  }
  return *watch->Look().outcome;
}

}  // namespace worldkeep
