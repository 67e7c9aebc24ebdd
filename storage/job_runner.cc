#include "storage/job_runner.h"

#include <thread>

#include "compare/past_reader.h"
#include "jobs/copy_task.h"
#include "jobs/migration.h"
#include "jobs/prune_task.h"
#include "jobs/restore_task.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "util/mutex.h"
#include "util/priority.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxRuns = 8;

}  // namespace

struct JobRunner::Run {
  JobRequest request;
  ClientId client{};
  std::stop_source stop{};

  Mutex mutex{};
  Watch::Update update ABSL_GUARDED_BY(mutex);
  std::list<std::function<void()>> wakes ABSL_GUARDED_BY(mutex);

  std::thread thread{};

  void Notify(Watch::Update latest) {
    const MutexLock lock(mutex);
    update = std::move(latest);
    for (const auto& wake : wakes) wake();
  }

  bool ended() {
    const MutexLock lock(mutex);
    return update.result.has_value();
  }
};

JobRunner::Watch::Watch(std::shared_ptr<Run> run, std::function<void()> wake)
    : run_(std::move(run)) {
  const MutexLock lock(run_->mutex);
  place_ = run_->wakes.insert(run_->wakes.end(), std::move(wake));
}

JobRunner::Watch::~Watch() {
  if (run_->request.dry_run) run_->stop.request_stop();
  const MutexLock lock(run_->mutex);
  run_->wakes.erase(place_);
}

JobRunner::Watch::Update JobRunner::Watch::Latest() const {
  const MutexLock lock(run_->mutex);
  return run_->update;
}

JobRunner::~JobRunner() {
  for (const auto& run : runs_) run->stop.request_stop();
  for (const auto& run : runs_) run->thread.join();
}

absl::StatusOr<Job> JobRunner::Execute(Run& run, const std::stop_token& stop) {
  const JobRequest& request = run.request;
  Job job{{request.id}, *request.order, request.author};
  const JobOrder& order = job.order;
  WK_RETURN_IF_ERROR(order.scope.Check());
  if (order.forget && order.kind != JobKind::kPrune) return Invalid("only a prune can forget");
  const RunOptions options{request.dry_run, stop, [&run](const Job& now) {
                             run.Notify({now.step.report.seen, now.step.report.total});
                           }};
  WK_ASSIGN_OR_RETURN(const UniverseInfo universe, universe_.Describe());

  const bool has_source = order.kind == JobKind::kRollback || order.kind == JobKind::kCopy;
  if (has_source && order.to.epoch != universe.revision.epoch)
    return OutOfRange("revision {} is not one of this universe", order.to.number);
  if (!has_source && (order.box || order.inventory))
    return Invalid("a {} takes no box and no inventory", NameOf(order.kind));
  if (order.kind == JobKind::kCopy) {
    WK_ASSIGN_OR_RETURN(const auto source, PastReader::Open(universe_, When(order.to.number)));
    return RunCopy(universe_, *source, order.from, job, options);
  }
  if (order.kind == JobKind::kRollback) {
    const WorldInfo* world = universe.FindWorld(order.scope.world);
    if (world != nullptr && world->temporary)
      return FailedPrecondition("world \"{}\" is temporary, and has no history", world->name);
    WK_ASSIGN_OR_RETURN(const auto source, PastReader::Open(universe_, When(order.to.number)));
    std::vector<std::string> hidden = source->FollowRenames(universe, order.scope);
    WK_ASSIGN_OR_RETURN(const JobTask task,
                        RestoreTask(universe_, *source, fmt::format("revision {}", order.to.number),
                                    options, job, std::move(hidden)));
    return RunJob(universe_, job, task, options);
  }

  job.worlds = order.scope.WorldsOf(universe);
  job.groups = order.scope.GroupsOf(universe);
  if (!order.scope.world.empty() && job.worlds.empty())
    return FailedPrecondition("there is no world \"{}\"", order.scope.world);
  WK_ASSIGN_OR_RETURN(const JobTask task, order.kind == JobKind::kPrune
                                              ? PruneTask(universe_, order)
                                              : MigrationTask(universe, order));
  WK_ASSIGN_OR_RETURN(Job done, RunJob(universe_, job, task, options));
  if (order.forget && done.touched) {
    const auto world = static_cast<OwnerId>(universe.FindWorld(order.scope.world)->id);
    WK_RETURN_IF_ERROR(
        At("the columns are pruned, but their space is not free yet", universe_.Compact(world)));
  }
  return done;
}

absl::StatusOr<std::unique_ptr<JobRunner::Watch>> JobRunner::Start(JobRequest request,
                                                                   std::function<void()> wake,
                                                                   const ClientId& client) {
  const MutexLock lock(mutex_);
  std::erase_if(runs_, [](const auto& run) {
    if (!run->ended()) return false;
    run->thread.join();
    return true;
  });
  for (const auto& run : runs_) {
    if (request.dry_run || run->request.dry_run) continue;
    if (run->request.id == request.id || run->request.order == request.order)
      return std::make_unique<Watch>(run, std::move(wake));
  }

  if (!request.dry_run) {
    WK_ASSIGN_OR_RETURN(const auto stored, universe_.FindJobToResume(request.id));
    if (stored && stored->state != JobState::kUnfinished) {
      const auto ended = std::make_shared<Run>();
      ended->Notify({.result = *stored});
      return std::make_unique<Watch>(ended, std::move(wake));
    }
    if (stored) request = {request.id, stored->order, stored->author};
  }
  if (!request.order) return FailedPrecondition("there is no job {}", request.id.ToString());
  if (!request.order->runs_in_service())
    return Invalid("the service runs only rollbacks, prunes, migrations and copies");
  Usage usage;
  for (const auto& run : runs_) usage.Count(client, run->client, 1);
  // Usage::Allows would let one client have all of so small a limit.
  if (usage.all == kMaxRuns || usage.of_connection == kMaxRuns / 2 ||
      usage.of_token == kMaxRuns * 3 / 4)
    return Exhausted("this client's share of the limit of {} running jobs is used up", kMaxRuns);

  const auto run = runs_.emplace_back(std::make_shared<Run>());
  run->request = std::move(request);
  run->client = client;
  auto watch = std::make_unique<Watch>(run, std::move(wake));
  run->thread = std::thread([this, &run = *run] {
    LowerThreadPriority();
    absl::StatusOr<Job> result = Execute(run, run.stop.get_token());
    if (!run.request.dry_run) {
      Document event = {{"event", result.ok() ? "job_done" : "job_stopped"},
                        {"kind", NameOf(run.request.order->kind)},
                        {"job", result.value_or(Job{{run.request.id}}).short_id()}};
      if (!result.ok()) event.Append("message", Printable(MessageOf(result.status())));
      log_(event);
    }
    run.Notify({.result = std::move(result)});
  });
  return watch;
}

void JobRunner::ResumeAll() {
  for (const Job& job : universe_.ListJobs()) {
    if (job.state == JobState::kUnfinished && job.order.runs_in_service())
      Start({job.id()}, [] {}).IgnoreError();
  }
}

}  // namespace worldkeep
