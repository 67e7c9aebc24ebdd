#include "storage/state/job_table.h"

#include <algorithm>

#include "storage/format/job_entry.h"
#include "storage/state/pins.h"
#include "util/errors.h"

namespace worldkeep {

uint64_t BeforePin(const Job& job) { return (job.id().low | kPinBit) & ~uint64_t{1}; }
uint64_t SourcePin(const Job& job) { return BeforePin(job) | 1; }

absl::StatusOr<JobTable> JobTable::Load(const EngineSnapshot& snapshot) {
  JobTable table;
  WK_RETURN_IF_ERROR(
      ScanSealed(snapshot, kJobSpace, [&](auto, const Envelope& envelope) -> absl::Status {
        WK_ASSIGN_OR_RETURN(const Job job, DecodeJob(envelope));
        table.Put(job);
        return absl::OkStatus();
      }));
  return table;
}

void JobTable::Put(const Job& job) {
  const auto kept = std::make_shared<const Job>(job);
  Erase(kept->id());
  jobs[kept->id()] = kept;
  if (kept->is_restore_point())
    points.insert(std::ranges::upper_bound(points, kept->after, {}, &Job::after), kept.get());
}

void JobTable::Erase(Uuid id) {
  if (const auto job = jobs.extract(id)) std::erase(points, job.mapped().get());
}

bool JobTable::NeedsPin(uint64_t pin) const {
  return std::ranges::any_of(jobs, [pin](const auto& each) {
    const Job& job = *each.second;
    return job.state == JobState::kUnfinished && (pin == BeforePin(job) || pin == SourcePin(job));
  });
}

bool Concerns(const Job& job, bool in_world, const std::string& owner) {
  return std::ranges::count(in_world ? job.worlds : job.groups, owner) > 0;
}

bool IsAmid(const Job& job, uint64_t revision) {
  return job.touched && job.before < revision &&
         (job.state == JobState::kUnfinished || revision < job.after);
}

const Job* UnfinishedJobOf(const UniverseState& state, const std::string& world) {
  for (const auto& [id, job] : state.jobs->jobs) {
    if (job->state == JobState::kUnfinished && Concerns(*job, true, world)) return job.get();
  }
  return nullptr;
}

absl::Status InTheWay(const Job& job) {
  const std::string id = job.short_id();
  std::string remedy = "run it again to finish it";
  if (job.order.runs_in_service())
    remedy = fmt::format("see it through with `worldkeep jobs resume {}`", id);
  if (job.order.kind == JobKind::kRestore)
    remedy += " with --id " + job.order.plan.substr(0, job.order.plan.find(' '));
  return FailedPrecondition(
      "{} job {} is unfinished; {}, or give it up with `worldkeep jobs cancel {}`",
      NameOf(job.order.kind), id, remedy, id);
}

}  // namespace worldkeep
