#include "storage/commit/committer.h"

#include <future>

#include "storage/commit/overlay.h"
#include "util/fault_point.h"
#include "util/priority.h"
#include "util/working_memory.h"

namespace worldkeep {
namespace {

constexpr size_t kGroupBytes = size_t{4} << 20;  // a group takes no more once it has this much
constexpr std::chrono::milliseconds kLongTransaction(20);
constexpr std::chrono::seconds kLongestRest(1);

}  // namespace

absl::Status Committer::Settle() {
  if (!unsettled_) return absl::OkStatus();
  if (!unsettled_->batch.empty()) {
    ++syncs_;
    WK_RETURN_IF_ERROR(engine_.Write(unsettled_->batch));
  }
  unsettled_->next.snapshot = engine_.NewSnapshot();
  FaultPoint("publish", &unsettled_->changed);
  feed_.Publish(std::make_shared<const UniverseState>(std::move(unsettled_->next)),
                unsettled_->changed);
  unsettled_.reset();
  return absl::OkStatus();
}

// Gives a result to the first of the jobs, and to as many more as fit.
void Committer::Lead(const std::vector<Job*>& jobs) {
  const StepObserver never_waits;
  absl::Status status = Settle();
  if (status.ok()) {
    Group group{*feed_.moment()};
    const auto overlay = std::make_shared<Overlay>(group.next.snapshot);
    group.next.snapshot = overlay;
    for (size_t i = 0; i < jobs.size() && overlay->bytes() < kGroupBytes; ++i) {
      Transaction transaction(group.next, Now());
      if (const absl::Status built = jobs[i]->build(transaction); !built.ok()) {
        jobs[i]->result = built;
        continue;
      }
      overlay->Add(transaction.Finish());
      std::ranges::copy(transaction.changed_columns(), std::back_inserter(group.changed));
      group.next = std::move(transaction.next());
      jobs[i]->result = group.next.universe.revision;
    }
    group.batch = overlay->Take();
    // A hold changes the pins without a write.
    if (!group.batch.empty() || group.next.pins != feed_.moment()->pins)
      unsettled_ = std::move(group);
    status = Settle();
  }
  if (status.ok()) return;
  for (Job* job : jobs) job->result = At("the commit may not have been stored", status);
}

absl::StatusOr<Revision> Committer::RunByStandIn(Build build) {
  using Steady = std::chrono::steady_clock;
  const auto result = std::make_shared<std::promise<absl::StatusOr<Revision>>>();
  auto future = result->get_future();
  stand_in_.Execute([this, build, result] {
    const uint64_t own = arrivals_ + 1;
    const Steady::time_point start = Steady::now();
    result->set_value(Run(build));
    // Those that it has kept waiting get time to catch up.
    const Steady::duration excess = Steady::now() - start - kLongTransaction;
    if (arrivals_ != own)
      std::this_thread::sleep_for(std::min<Steady::duration>(4 * excess, kLongestRest));
  });
  return future.get();
}

absl::StatusOr<Revision> Committer::Run(Build build) {
  if (HasLowPriority()) return RunByStandIn(build);
  NotePrepared();
  ++arrivals_;
  Job job{build};
  std::unique_lock lock(mutex_);
  jobs_.push_back(&job);
  job.turn.wait(lock, [&] { return job.done || jobs_.front() == &job; });
  if (job.done) return *job.result;
  const std::vector<Job*> jobs(jobs_.begin(), jobs_.end());
  lock.unlock();
  Lead(jobs);
  lock.lock();
  while (!jobs_.empty()) {
    Job& first = *jobs_.front();
    first.done = first.result.has_value();
    first.turn.notify_one();
    if (!first.done) break;
    jobs_.pop_front();
  }
  return *job.result;
}

}  // namespace worldkeep
