// The calls of a Universe that are about history and jobs.
#include <algorithm>
#include <ranges>

#include "records/when.h"
#include "storage/commit/job_changes.h"
#include "storage/history/journal.h"
#include "storage/history/past.h"
#include "storage/history/timeline.h"
#include "storage/state/pins.h"
#include "storage/universe.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxSnapshots = 8192;
constexpr size_t kMaxHolds = 2048;

absl::StatusOr<uint64_t> AddPin(Transaction& transaction, Pin pin) {
  const UniverseState& base = transaction.base();
  Usage holds;
  for (const auto& [id, other] : base.pins->all())
    holds.Count(pin.client, other.client, other.idle ? 1 : 0);
  if (pin.idle && !holds.Allows(1, kMaxHolds))
    return Exhausted("this client's share of the limit of {} holds is used up", kMaxHolds);
  if (!pin.idle && base.pins->all().size() - holds.all >= kMaxSnapshots)
    return FailedPrecondition("the limit of {} snapshots is reached", kMaxSnapshots);
  WK_RETURN_IF_ERROR(CheckInHistory(base, pin.revision));
  const uint64_t id = pin.id = Uuid::Random().low | kPinBit;
  Edit(transaction.next().pins).Add(std::move(pin), base, transaction.unversioned());
  return id;
}

}  // namespace

absl::StatusOr<Point> Universe::Resolve(const ResolveRequest& request) {
  WK_RETURN_IF_ERROR(request.subject.Check());
  WK_ASSIGN_OR_RETURN(
      Point point, ResolvePoint(*feed_.state(), request.when, request.subject, committer_.Now()));
  if (!request.hold) return point;
  absl::Status refusal;
  const absl::Status held = committer_.Run([&](Transaction& transaction) {
    // A commit may have come between, and have forgotten what was before it.
    if (request.when == When()) point.revision = transaction.base().universe.revision;
    const auto id = AddPin(transaction, {.revision = point.revision.number,
                                         .time = point.time,
                                         .idle = std::make_shared<std::atomic<int64_t>>(0),
                                         .client = request.party});
    point.hold = id.value_or(0);
    return refusal = id.status();
  });
  // While nothing can be written, as on a full disk, nothing is trimmed, and reads must go on.
  if (held.ok()) return point;
  WK_RETURN_IF_ERROR(refusal);
  return ResolvePoint(*feed_.state(), request.when, request.subject, committer_.Now());
}

absl::Status Universe::Release(uint64_t hold) {
  return committer_.Run([&](Transaction& transaction) {
    const auto& all = transaction.base().pins->all();
    if (all.contains(hold) && all.at(hold).idle)
      Edit(transaction.next().pins).Remove(hold, transaction.unversioned());
    return absl::OkStatus();
  });
}

void Universe::EndIdleHolds(Transaction& transaction, std::chrono::milliseconds elapsed) {
  for (const auto& [id, pin] : transaction.base().pins->all()) {
    if (!pin.idle) continue;
    *pin.idle += elapsed.count();
    if (std::chrono::milliseconds(pin.idle->load()) > kHoldTime)
      Edit(transaction.next().pins).Remove(id, transaction.unversioned());
  }
}

absl::StatusOr<SnapshotInfo> Universe::CreateSnapshot(const SnapshotRequest& request) {
  const std::string& name = request.name;
  const std::string& author = request.author;
  const Revision as_of = request.as_of;
  WK_RETURN_IF_ERROR(CheckSnapshotName(name));
  SnapshotInfo made{.name = name, .author = author, .worlds = request.worlds};
  WK_RETURN_IF_ERROR(
      Transact(author, [&](Transaction& transaction) -> absl::Status {
        const UniverseState& base = transaction.base();
        if (base.pins->Named(name) != nullptr) return Exists("snapshot \"{}\" exists", name);
        if (as_of != Revision() && as_of.epoch != base.universe.revision.epoch)
          return OutOfRange("revision {} is not one of this universe", as_of.number);
        WK_ASSIGN_OR_RETURN(const Point point,
                            ResolvePoint(base, as_of == Revision() ? When() : When(as_of.number),
                                         {}, transaction.time()));
        made.revision = point.revision.number;
        made.time = request.time == WallTime() ? point.time : request.time;
        Pin pin{0, made.revision, name, author, made.time};
        pin.narrow = request.worlds.has_value();
        std::set<std::string> only;
        if (request.worlds) only = {request.worlds->begin(), request.worlds->end()};
        for (const auto& [id, owner] : base.catalog->all()) {
          const bool gone = owner->deleted != 0 && owner->deleted <= made.revision;
          if (pin.narrow && !owner->is_group && (gone || !only.contains(owner->info.name)))
            pin.blind.insert(id);
        }
        return AddPin(transaction, std::move(pin)).status();
      }).status());
  return made;
}

absl::Status Universe::DeleteSnapshot(const std::string& name) {
  may_collect_ = true;
  return committer_.Run([&](Transaction& transaction) {
    if (const Pin* pin = transaction.base().pins->Named(name)) {
      Edit(transaction.next().pins).Remove(pin->id, transaction.unversioned());
      return absl::OkStatus();
    }
    if (std::ranges::count(SnapshotsOf(transaction.base()), name, &SnapshotInfo::name) == 0)
      return FailedPrecondition("there is no snapshot \"{}\"", Printable(name));
    return FailedPrecondition(
        "snapshot \"{}\" is a job's or a restore point, and goes with history or the thinning",
        name);
  });
}

absl::StatusOr<std::vector<SnapshotInfo>> Universe::ListSnapshots() {
  return SnapshotsOf(*feed_.state());
}

absl::StatusOr<LogPage> Universe::Log(const LogQuery& query) const {
  return ReadLog(*feed_.state(), query);
}

HistoryInfo Universe::DescribeHistory() const {
  const auto now = feed_.state();
  return {now->universe.limits, OldestPoint(*now), now->universe.history_bytes,
          now->universe.pinned_bytes};
}

absl::Status Universe::LimitHistory(HistoryLimits limits) {
  if (limits.age.count() < 0 || limits.age > std::chrono::years(100))
    return Invalid("history is kept for at most a hundred years");
  may_collect_ = true;
  return committer_.Run([&](Transaction& transaction) {
    transaction.next().universe.limits = limits;
    return absl::OkStatus();
  });
}

absl::StatusOr<Job> Universe::BeginJob(const Job& job) {
  Job begun;
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(begun, worldkeep::BeginJob(transaction, job));
    return absl::OkStatus();
  }));
  return begun;
}

absl::StatusOr<Job> Universe::EndJob(const Job& job) {
  Job ended;
  WK_RETURN_IF_ERROR(committer_.Run([&](Transaction& transaction) -> absl::Status {
    WK_ASSIGN_OR_RETURN(ended, worldkeep::EndJob(transaction, job));
    WK_RETURN_IF_ERROR(UnmarkWorlds(transaction, ended));
    leases_.End(ended.lease, "lease_closed", transaction.unversioned());
    return absl::OkStatus();
  }));
  return ended;
}

absl::StatusOr<std::optional<Job>> Universe::LastImport(const std::string& world) {
  const auto now = feed_.state();
  for (const Job* job : std::views::reverse(now->jobs->points)) {
    if (!Concerns(*job, true, world)) continue;
    Job last = *job;
    last.worlds.clear();
    last.groups.clear();
    last.lease = {};
    return last;
  }
  return std::nullopt;
}

std::shared_ptr<const Job> Universe::FindJob(Uuid id) const {
  const auto table = feed_.state()->jobs;
  return table->jobs.contains(id) ? table->jobs.at(id) : nullptr;
}

absl::StatusOr<std::shared_ptr<const Job>> Universe::FindJobToResume(Uuid id) const {
  std::shared_ptr<const Job> job = FindJob(id);
  if (job && job->state == JobState::kUnfinished && !job->order.runs_in_service())
    return InTheWay(*job);
  return job;
}

std::vector<Job> Universe::ListJobs() const {
  const auto now = feed_.state();
  std::vector<Job> jobs;
  for (const auto& [id, job] : now->jobs->jobs) jobs.push_back(*job);
  std::ranges::sort(jobs, std::greater(), [](const Job& job) {
    return std::pair(job.state == JobState::kUnfinished, job.before);
  });
  return jobs;
}

}  // namespace worldkeep
