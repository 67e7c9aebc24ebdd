// Runs rollbacks, prunes and migrations, each on a thread of its own. Threads may share it.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "records/job.h"
#include "storage/event_sink.h"
#include "util/client_id.h"
#include "util/mutex.h"

namespace worldkeep {

class Universe;

class JobRunner {
  struct Run;

 public:
  // A caller's view of a run. A dry run ends with its watch; any other goes on.
  class Watch {
   public:
    Watch(std::shared_ptr<Run> run, std::function<void()> wake);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    struct Update {
      uint64_t seen = 0;
      uint64_t total = 0;
      std::optional<absl::StatusOr<Job>> result{};
    };
    Update Latest() const;

   private:
    std::shared_ptr<Run> run_;
    std::list<std::function<void()>>::iterator place_;
  };

  JobRunner(Universe& universe, EventSink log) : universe_(universe), log_(std::move(log)) {}
  // Stops the runs, whose jobs stay unfinished.
  ~JobRunner();

  // `wake` says that there is an update. It runs on any thread, and must not block.
  absl::StatusOr<std::unique_ptr<Watch>> Start(JobRequest request, std::function<void()> wake,
                                               const ClientId& client = {});
  // Takes up each unfinished job that it can run.
  void ResumeAll();

 private:
  absl::StatusOr<Job> Execute(Run& run, const std::stop_token& stop);

  Universe& universe_;
  EventSink log_;
  Mutex mutex_;
  std::list<std::shared_ptr<Run>> runs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace worldkeep
