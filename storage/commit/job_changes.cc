#include "storage/commit/job_changes.h"

#include <algorithm>

#include "chunks/names.h"
#include "storage/commit/thinning.h"
#include "storage/format/job_entry.h"
#include "storage/history/past.h"
#include "storage/state/pins.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxUnfinishedJobs = 64;
constexpr size_t kMaxOwnersOfJob = 65'536;
constexpr size_t kMaxPlanBytes = size_t{1} << 20;

absl::Status Put(Transaction& transaction, const Job& job) {
  WK_ASSIGN_OR_RETURN(transaction.unversioned().emplace_back(), EncodeJob(job));
  Edit(transaction.next().jobs).Put(job);
  return absl::OkStatus();
}

bool ShareAny(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  const std::set<std::string_view> names(a.begin(), a.end());
  return std::ranges::any_of(b, [&names](const std::string& name) { return names.contains(name); });
}

// Imports of several saves may add to one group, and one that never finishes must not bar the
// group.
bool Overlap(const Job& a, const Job& b) {
  const bool imports = a.order.kind == JobKind::kImport || b.order.kind == JobKind::kImport;
  return ShareAny(a.worlds, b.worlds) || (!imports && ShareAny(a.groups, b.groups));
}

bool IsSameWork(JobOrder order, const Job& other) {
  order.force = other.order.force;
  return order == other.order ||
         (order.kind == JobKind::kImport && other.order.kind == JobKind::kImport);
}

absl::Status CheckJob(const Job& job) {
  WK_RETURN_IF_ERROR(CheckAuthor(job.author));
  WK_RETURN_IF_ERROR(job.order.scope.Check());
  for (const std::string& name : job.worlds) WK_RETURN_IF_ERROR(CheckName("world", name));
  for (const std::string& name : job.groups) WK_RETURN_IF_ERROR(CheckName("group", name));
  if (job.worlds.size() > kMaxOwnersOfJob || job.groups.size() > kMaxOwnersOfJob)
    return Invalid("the job is beyond the limit of {} worlds, or as many groups", kMaxOwnersOfJob);
  if (job.id() == Uuid()) return Invalid("a job needs an id");
  if (job.order.plan.size() > kMaxPlanBytes)
    return Invalid("the plan is beyond the limit of {} MiB", kMaxPlanBytes >> 20);
  return absl::OkStatus();
}

// The job that this one is, or takes up. Null if it is new.
absl::StatusOr<const Job*> FindEarlier(const JobTable& table, const Job& job) {
  if (table.jobs.contains(job.id())) return table.jobs.at(job.id()).get();
  if (job.step.run != 0) return FailedPrecondition("job {} has been cancelled", job.short_id());
  const Job* earlier = nullptr;
  size_t unfinished = 0;
  for (const auto& [id, other] : table.jobs) {
    if (other->state != JobState::kUnfinished) continue;
    ++unfinished;
    if (!Overlap(job, *other)) continue;
    if (earlier != nullptr || !IsSameWork(job.order, *other)) return InTheWay(*other);
    earlier = other.get();
  }
  if (earlier != nullptr || unfinished < kMaxUnfinishedJobs) return earlier;
  return FailedPrecondition("the limit of {} unfinished jobs is reached", kMaxUnfinishedJobs);
}

absl::StatusOr<Job> FindRun(const UniverseState& state, const JobStep& step) {
  const auto found = state.jobs->jobs.find(step.job);
  const std::string name = Job{{step.job}}.short_id();
  if (found == state.jobs->jobs.end() || found->second->state != JobState::kUnfinished)
    return FailedPrecondition("job {} has ended, or been cancelled", name);
  if (step.run != 0 && step.run != found->second->step.run)
    return FailedPrecondition("job {} has been taken up by another program", name);
  return *found->second;
}

absl::Status TakePoint(Transaction& transaction, const RestorePoint& point, Job& ended) {
  constexpr size_t kMaxBases = 4096;
  if (point.bases.size() > kMaxBases)
    return Invalid("a restore point has at most {} bases", kMaxBases);
  if (!point.name.empty()) WK_RETURN_IF_ERROR(CheckName("snapshot", point.name));
  ended.point = point;
  std::erase_if(ended.point.bases,
                [&](uint64_t base) { return !CheckInHistory(transaction.base(), base).ok(); });
  // A backup may have brought one of that name.
  const auto is_taken = [&](const Job* other) {
    return other->SnapshotName() == ended.SnapshotName();
  };
  while (std::ranges::any_of(transaction.base().jobs->points, is_taken))
    ended.point.name = ended.SnapshotName() + "b";
  if (ended.point.is_view()) {  // the present must not be read so
    transaction.Sign(ended.author);
    transaction.Note("made restore point " + ended.SnapshotName());
    transaction.Revise();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Job> BeginJob(Transaction& transaction, const Job& job) {
  WK_RETURN_IF_ERROR(CheckJob(job));
  const UniverseState& base = transaction.base();
  WK_ASSIGN_OR_RETURN(const Job* earlier, FindEarlier(*base.jobs, job));
  Job begun;
  if (job.step.run != 0) {
    WK_ASSIGN_OR_RETURN(begun, FindRun(base, job.step));
    begun.lease = job.lease;
  } else if (earlier == nullptr) {
    begun = {{job.id(), 1}, job.order, job.author, job.worlds, job.groups};
    begun.time = transaction.time();
  } else if (earlier->state != JobState::kUnfinished) {
    return *earlier;
  } else {
    begun = *earlier;
    ++begun.step.run;
    begun.order.force = job.order.force;
    std::set<std::string_view> known(earlier->worlds.begin(), earlier->worlds.end());
    for (const std::string& world : job.worlds) {
      if (job.order.kind == JobKind::kImport && known.insert(world).second)
        begun.worlds.push_back(world);
    }
  }

  Pins& pins = Edit(transaction.next().pins);
  if (earlier == nullptr && begun.order.to != Revision()) {
    WK_RETURN_IF_ERROR(CheckInHistory(base, begun.order.to.number));
    pins.Add({SourcePin(begun), begun.order.to.number}, base, transaction.unversioned());
  }
  if (!begun.touched) {
    begun.before = base.universe.revision.number;
    if (!begun.order.forget)
      pins.Add({BeforePin(begun), begun.before}, base, transaction.unversioned());
  }
  // An import's commits do not name their job.
  begun.touched = begun.touched || begun.order.kind == JobKind::kImport;
  WK_RETURN_IF_ERROR(Put(transaction, begun));
  return begun;
}

absl::StatusOr<Job> EndJob(Transaction& transaction, const Job& job) {
  WK_RETURN_IF_ERROR(job.step.report.Check());
  WK_ASSIGN_OR_RETURN(Job ended, FindRun(transaction.base(), job.step));
  ended.state = job.state == JobState::kDone ? JobState::kDone : JobState::kCancelled;
  ended.after = transaction.base().universe.revision.number;
  ended.order.plan.clear();
  if (job.step.run != 0) ended.step.report = job.step.report;
  if (ended.is_restore_point()) {
    WK_RETURN_IF_ERROR(TakePoint(transaction, job.point, ended));
    ended.time =
        job.time == WallTime() ? transaction.time() : std::min(job.time, transaction.time());
  }
  Pins& pins = Edit(transaction.next().pins);
  for (const uint64_t pin : {BeforePin(ended), SourcePin(ended)})
    pins.Remove(pin, transaction.unversioned());
  if (ended.touched) {
    WK_RETURN_IF_ERROR(Put(transaction, ended));
    if (ended.is_restore_point()) ThinRestorePoints(transaction);
  } else {
    Edit(transaction.next().jobs).Erase(ended.id());
    transaction.unversioned().push_back({JobKey(ended.id()), std::nullopt});
  }
  return ended;
}

absl::Status UnmarkWorlds(Transaction& transaction, const Job& ended) {
  if (ended.order.kind != JobKind::kImport || ended.state != JobState::kCancelled)
    return absl::OkStatus();
  const auto now = std::make_shared<const UniverseState>(transaction.base());
  for (const std::string& name : ended.worlds) {
    const Owner* world = now->catalog->Find(true, name);
    if (world == nullptr || !world->info.incomplete) continue;
    const auto before = AsOf(now, {now->universe.revision.epoch, ended.before}, world->id);
    if (absl::IsOutOfRange(before.status())) break;  // a salvage has dropped its pin
    WK_RETURN_IF_ERROR(before.status());
    const Owner* was = (*before)->catalog->Find(world->id);
    if (was == nullptr || was->info.incomplete) continue;
    Owner whole = *world;
    whole.info.incomplete = false;
    transaction.Sign("worldkeep");
    transaction.Note(
        fmt::format("marked world \"{}\" complete, as before its cancelled import", name));
    WK_RETURN_IF_ERROR(transaction.PutOwner(std::move(whole)).status());
  }
  return absl::OkStatus();
}

absl::Status BeforeStep(Transaction& transaction, const CommitRequest& request) {
  if (request.job->run == 0) return Invalid("a job's commit needs its run");
  WK_RETURN_IF_ERROR(request.job->report.Check());
  WK_ASSIGN_OR_RETURN(const Job job, FindRun(transaction.base(), *request.job));
  transaction.Note(fmt::format("{} job {}", NameOf(job.order.kind), job.short_id()));
  if (!job.order.forget || request.writes.empty()) return absl::OkStatus();
  for (const std::string& name : job.worlds) {
    WK_ASSIGN_OR_RETURN(const Owner* stored, transaction.base().FindOwner(true, name));
    if (stored->info.temporary) continue;
    Owner world = *stored;
    world.floor = transaction.revision();
    WK_RETURN_IF_ERROR(transaction.PutOwner(std::move(world)).status());
  }
  return absl::OkStatus();
}

absl::Status AfterStep(Transaction& transaction, const JobStep& step) {
  WK_ASSIGN_OR_RETURN(Job job, FindRun(transaction.base(), step));
  job.step = step;
  job.touched = job.touched || transaction.revises();
  return Put(transaction, job);
}

absl::Status RenameInJobs(Transaction& transaction, const std::string& from,
                          const std::string& to) {
  for (const auto& [id, stored] : transaction.base().jobs->jobs) {
    const bool unfinished = stored->state == JobState::kUnfinished;
    if (!Concerns(*stored, true, from) || (to.empty() && !unfinished)) continue;
    if (unfinished && (!to.empty() || stored->order.kind != JobKind::kImport))
      return InTheWay(*stored);
    Job job = *stored;
    std::ranges::replace(job.worlds, from, to);
    std::erase(job.worlds, "");
    if (job.order.scope.world == from) job.order.scope.world = to;
    WK_RETURN_IF_ERROR(job.worlds.empty() ? EndJob(transaction, {{id}}).status()
                                          : Put(transaction, job));
  }
  return absl::OkStatus();
}

void DropExpiredJobs(Transaction& transaction) {
  JobTable* table = nullptr;
  for (const auto& [id, job] : transaction.base().jobs->jobs) {
    if (job->state == JobState::kUnfinished ||
        job->after >= transaction.next().universe.trimmed_to ||
        (job->is_restore_point() && transaction.next().pins->OfPoint(job->after) != nullptr))
      continue;
    if (table == nullptr) table = &Edit(transaction.next().jobs);
    table->Erase(id);
    transaction.unversioned().push_back({JobKey(id), std::nullopt});
  }
}

}  // namespace worldkeep
