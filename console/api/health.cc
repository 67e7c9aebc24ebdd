// Sizes, imports and backups, jobs and leases.
#include "client/find_claims.h"
#include "console/api/routes.h"

namespace worldkeep::console {
namespace {

Array OutcomesOf(const Health& health) {
  Array outcomes;
  for (const Outcome& each : health.outcomes) {
    outcomes.emplace_back(
        Document{{"task", each.task == Outcome::Task::kImport ? "import" : "backup"},
                 {"place", Text(each.place)},
                 {"failure", Text(each.failure)},
                 {"leftOut", Text(each.left_out)},
                 {"time", Time(each.time)},
                 {"succeeded", Time(each.succeeded)}});
  }
  return outcomes;
}

Array JobsOf(const std::vector<Job>& all) {
  constexpr size_t kMostJobs = 20;
  Array jobs;
  for (size_t i = 0; i < std::min(all.size(), kMostJobs); ++i) {
    const Job& job = all[i];
    const JobReport& report = job.step.report;
    jobs.emplace_back(Document{{"id", job.short_id()},
                               {"kind", NameOf(job.order.kind)},
                               {"state", job.state == JobState::kDone        ? "done"
                                         : job.state == JobState::kCancelled ? "cancelled"
                                                                             : "unfinished"},
                               {"author", Text(job.author)},
                               {"time", Time(job.time)},
                               {"seen", Number(report.seen)},
                               {"total", Number(report.total)},
                               {"changes", Number(report.changes())},
                               {"leftOut", Number(report.left_out_count)}});
  }
  return jobs;
}

Answer DescribeHealth(Visit& visit) {
  RemoteStore& store = visit.store();
  const absl::StatusOr<Health> health = store.DescribeHealth();
  // A token that is limited to some worlds gets the rest.
  if (!absl::IsPermissionDenied(health.status())) WK_RETURN_IF_ERROR(health.status());
  WK_ASSIGN_OR_RETURN(const HistoryInfo history, store.DescribeHistory());
  WK_ASSIGN_OR_RETURN(const std::vector<Job> jobs, store.ListJobs(""));
  WK_ASSIGN_OR_RETURN(const Claims claims, FindClaims(store, {}));
  Array leases;
  for (const auto& [id, lease] : claims.leases)
    leases.emplace_back(Document{{"holder", Text(lease.holder)}, {"claims", Number(lease.claims)}});
  return Json({{"bytes", Number(health.value_or(Health()).stored_bytes)},
               {"outcomes", health.ok() ? OutcomesOf(*health) : Value()},
               {"historyBytes", Number(history.bytes)},
               {"pinnedBytes", Number(history.pinned_bytes)},
               {"historySeconds", Number(history.limits.age.count())},
               {"jobs", JobsOf(jobs)},
               {"leases", std::move(leases)}});
}

}  // namespace

void AddHealth(Routes& routes) { routes["GET health"] = DescribeHealth; }

}  // namespace worldkeep::console
