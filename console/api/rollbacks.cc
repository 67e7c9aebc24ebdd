// Has the service preview or run a rollback, and keeps its progress for the page to ask for.
#include <thread>

#include "console/api/routes.h"

namespace worldkeep::console {
namespace {

// Of a player's inventory, or of a box.
absl::StatusOr<JobOrder> OrderOf(Visit& visit) {
  JobOrder order{.kind = JobKind::kRollback, .force = visit.Has("force")};
  if (!visit.Has("to")) return Invalid("say to which revision");
  WK_ASSIGN_OR_RETURN(order.to, visit.RevisionAt("to"));
  if (visit.Has("player")) {
    WK_ASSIGN_OR_RETURN(const Address player, visit.Player());
    order.scope = {.group = player.owner, .player = player.player};
    order.inventory = true;
    return order;
  }
  WK_ASSIGN_OR_RETURN(const WorldInfo world, visit.World());
  Box box;
  WK_ASSIGN_OR_RETURN(box.min, visit.Position("0"));
  WK_ASSIGN_OR_RETURN(box.max, visit.Position("1"));
  order.scope = {world.name, box.columns()};
  order.box = box;
  return order;
}

Document ReportOf(const Job& job) {
  const JobReport& report = job.step.report;
  ItemChanges counts;
  ItemChanges items;
  for (const auto& [what, count] : report.counts) {
    const bool back = what.starts_with(kItemsBack);
    if (back || what.starts_with(kItemsLost)) {
      items[what.substr((back ? kItemsBack : kItemsLost).size())] +=
          (back ? 1 : -1) * static_cast<int64_t>(count);
    } else {
      counts[what] = static_cast<int64_t>(count);
    }
  }
  return {{"changes", Number(report.changes())},
          {"counts", Items(counts)},
          {"items", Items(items)},
          {"notes", Texts(report.notes)},
          {"leftOut", Texts(report.left_out)},
          {"leftOutCount", Number(report.left_out_count)},
          {"cancelled", job.state == JobState::kCancelled},
          {"before", job.touched ? Number(job.before) : Value()}};
}

class Rollbacks {
 public:
  Answer Start(Visit& visit) {
    constexpr size_t kMostRunning = 4;
    constexpr size_t kMostKept = 64;
    WK_ASSIGN_OR_RETURN(const JobOrder order, OrderOf(visit));
    const JobRequest request{Uuid::Random(), order, visit.author(), !visit.Has("confirmed")};
    const MutexLock lock(mutex_);
    if (static_cast<size_t>(std::ranges::count_if(
            runs_, [](const Run& run) { return !run.ended; })) == kMostRunning)
      return Exhausted("{} rollbacks are under way; try again when one has ended", kMostRunning);
    if (runs_.size() == kMostKept)
      runs_.erase(std::ranges::find_if(runs_, [](const Run& run) { return run.ended.load(); }));
    Run& run = runs_.emplace_back();
    run.id = request.id.ToString();
    run.owner = visit.visitor().token.name;
    run.thread =
        std::jthread([&run, request, store = visit.visitor().store](const std::stop_token& stop) {
          const auto progress = [&run](uint64_t seen, uint64_t total) {
            run.seen = seen;
            run.total = total;
          };
          run.result = store->RunJob(request, progress, stop);
          run.ended = true;
        });
    return Json({{"id", run.id}});
  }

  Answer Describe(const Visit& visit) {
    const MutexLock lock(mutex_);
    const auto run = std::ranges::find(runs_, visit.Get("id"), &Run::id);
    if (run == runs_.end() || run->owner != visit.visitor().token.name)
      return NotFound(
          "the console has lost track of that rollback. If it had begun, the service finishes it, "
          "and Health lists it");
    if (!run->ended) return Json({{"seen", Number(run->seen)}, {"total", Number(run->total)}});
    // The page waits while the service is away, but this has come to its end.
    if (IsTransient(run->result.status()))
      return FailedPrecondition("{}", MessageOf(run->result.status()));
    WK_RETURN_IF_ERROR(run->result.status());
    return Json({{"report", ReportOf(*run->result)}});
  }

 private:
  struct Run {
    std::string id;
    std::string owner;
    std::atomic<uint64_t> seen = 0;
    std::atomic<uint64_t> total = 0;
    absl::StatusOr<Job> result;  // its thread's, until it has ended
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  Mutex mutex_;
  std::list<Run> runs_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

void AddRollbacks(Routes& routes) {
  const auto rollbacks = std::make_shared<Rollbacks>();
  routes["POST rollback"] = [rollbacks](Visit& visit) { return rollbacks->Start(visit); };
  routes["GET rollback"] = [rollbacks](Visit& visit) { return rollbacks->Describe(visit); };
}

}  // namespace worldkeep::console
