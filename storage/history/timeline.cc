#include "storage/history/timeline.h"

#include <algorithm>

#include "records/when.h"
#include "storage/history/journal.h"
#include "storage/history/past.h"
#include "storage/state/job_table.h"
#include "storage/state/pins.h"
#include "util/errors.h"
#include "util/overloaded.h"
#include "util/text.h"

namespace worldkeep {
namespace {

// Whether any of the worlds that it has can still be read at that revision.
bool HasAWorldLeft(const UniverseState& now, const Job& job, uint64_t revision) {
  return job.worlds.empty() || std::ranges::any_of(job.worlds, [&](const std::string& name) {
           const Owner* world = now.catalog->Find(true, name);
           return world == nullptr || world->floor <= revision;
         });
}

class Timeline {
 public:
  Timeline(const UniverseState& now, const Scope& subject) : now_(now), subject_(subject) {
    for (const auto& [id, job] : now.jobs->jobs) {
      if (job->order.kind != JobKind::kImport) continue;
      all_imports_.push_back(job.get());
      if (subject.is_everything() || Concerns(*job, true, subject.world) ||
          Concerns(*job, false, subject.group))
        imports_.push_back(job.get());
    }
    std::ranges::sort(imports_, {}, &Job::before);
  }

  absl::StatusOr<uint64_t> At(WallTime time) const {
    WK_ASSIGN_OR_RETURN(std::optional<uint64_t> committed, LastCommitBy(time));
    for (auto job = imports_.rbegin(); committed && job != imports_.rend(); ++job) {
      if (IsAmid(**job, *committed) &&
          (Concerns(**job, true, subject_.world) || WasAtWork(**job, *committed)))
        committed = (*job)->before;
    }
    for (const Job* job : imports_) {
      if (job->is_restore_point() && job->point.is_view() && committed == job->after + 1)
        committed = job->after;
    }
    // The save was like this at that time, even though it was imported later.
    const Job* point = nullptr;
    for (const Job* job : imports_) {
      if (job->is_restore_point() && job->time <= time &&
          (point == nullptr || job->time > point->time))
        point = job;
    }
    // After the last import the subject may have been played here, and that history is gone.
    if (!committed && point != nullptr && point == imports_.back() &&
        point->after + 1 < now_.universe.trimmed_to && time > point->time)
      point = nullptr;
    if (point != nullptr && point->after > committed.value_or(0)) {
      if (!committed || !point->point.name.empty()) return point->after;
      WK_ASSIGN_OR_RETURN(const bool mirrored, OnlyImportsBetween(*committed, *point));
      if (mirrored) return point->after;
    }
    if (committed.value_or(0) > 0) return *committed;
    absl::Status gone = Gone(now_, FormatTime(time));
    const auto first =
        std::ranges::find_if(imports_, [](const Job* job) { return job->is_restore_point(); });
    if (first == imports_.end()) return gone;
    return OutOfRange("{}, and the oldest import is dated {}", MessageOf(gone),
                      FormatTime((*first)->time));
  }

  // Of the commit that made it, or the date of the import that ended there.
  WallTime TimeOf(uint64_t revision) const {
    for (const Job* job : imports_) {
      if (job->is_restore_point() && job->after == revision) return job->time;
    }
    if (revision == now_.universe.trimmed_to) return now_.universe.trimmed_time;
    if (const auto entry = ReadJournalEntry(*now_.snapshot, revision); entry.ok())
      return entry->time;
    for (const auto& [id, pin] : now_.pins->all()) {
      if (pin.revision == revision && pin.time != WallTime()) return pin.time;
    }
    return {};
  }

 private:
  // An import that lies abandoned must not hide what has been played since in other worlds.
  bool WasAtWork(const Job& job, uint64_t revision) const {
    constexpr uint64_t kLookedAt = 10'000;
    std::optional<WallTime> latest;
    for (uint64_t each = revision; each > job.before && revision - each < kLookedAt; --each) {
      const absl::StatusOr<JournalEntry> entry = ReadJournalEntry(*now_.snapshot, each);
      if (!entry.ok() || entry->time < latest.value_or(entry->time) - std::chrono::minutes(1))
        break;
      if (entry->author == job.author) return true;
      if (!latest) latest = entry->time;
    }
    return false;
  }

  // If the clock was ever set back, this is one of the commits at which it passed that time.
  absl::StatusOr<std::optional<uint64_t>> LastCommitBy(WallTime time) const {
    uint64_t low = now_.universe.trimmed_to;
    if (low > 0 && time < now_.universe.trimmed_time) return std::nullopt;
    for (uint64_t high = now_.universe.revision.number; low < high;) {
      const uint64_t middle = high - (high - low) / 2;
      WK_ASSIGN_OR_RETURN(const JournalEntry entry, ReadJournalEntry(*now_.snapshot, middle));
      if (entry.time <= time) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  // Whether the subject has had no other change since the last import by `from`. If it has, it is
  // played here, and an import is a change like any other.
  absl::StatusOr<bool> OnlyImportsBetween(uint64_t from, const Job& point) const {
    uint64_t start = from;
    for (const Job* job : imports_) {
      if (job->is_restore_point() && job->after <= from) start = job->after;
    }
    const JournalFilter filter(now_, subject_);
    bool only_imports = true;
    WK_RETURN_IF_ERROR(ReadJournal(
        now_, std::max(start, now_.universe.trimmed_to), [&](const JournalEntry& entry) {
          if (entry.revision > point.before) return false;
          const bool imported = std::ranges::any_of(all_imports_, [&](const Job* job) {
            return IsAmid(*job, entry.revision) || job->after == entry.revision;
          });
          return only_imports = imported || !filter.ChangesAny(entry);
        }));
    return only_imports;
  }

  const UniverseState& now_;
  const Scope& subject_;
  std::vector<const Job*> all_imports_;
  std::vector<const Job*> imports_;  // of the subject, in order
};

}  // namespace

std::vector<SnapshotInfo> SnapshotsOf(const UniverseState& now) {
  std::vector<SnapshotInfo> all;
  for (const auto& [id, pin] : now.pins->all()) {
    if (pin.name.empty()) continue;
    SnapshotInfo& snapshot =
        all.emplace_back(SnapshotInfo{pin.name, pin.revision, pin.time, pin.author});
    if (!pin.narrow) continue;
    std::vector<std::string>& worlds = snapshot.worlds.emplace();
    for (const auto& [world, owner] : now.catalog->all()) {
      if (!owner->is_group && !owner->info.temporary && !pin.blind.contains(world) &&
          owner->created <= pin.revision)
        worlds.push_back(owner->info.name);
    }
  }
  for (const auto& [id, job] : now.jobs->jobs) {
    const uint64_t revision = job->is_restore_point() ? job->after : job->before;
    const bool pinned = job->is_restore_point() && now.pins->OfPoint(revision) != nullptr;
    const bool kept =
        pinned || job->state == JobState::kUnfinished || revision >= now.universe.trimmed_to;
    if (job->touched && !job->order.forget && kept && HasAWorldLeft(now, *job, revision))
      all.push_back({job->SnapshotName(), revision, job->time, job->author, true,
                     job->is_restore_point() ? job->worlds : std::vector<std::string>(), pinned,
                     job->point.partial});
  }
  std::ranges::sort(all, {},
                    [](const SnapshotInfo& each) { return std::tie(each.revision, each.name); });
  return all;
}

absl::StatusOr<Point> ResolvePoint(const UniverseState& now, const When& when, const Scope& subject,
                                   WallTime clock) {
  using Number = absl::StatusOr<uint64_t>;
  if (when == When()) return Point{now.universe.revision, clock};
  const Timeline timeline(now, subject);
  std::optional<WallTime> time;
  const auto of_snapshot = [&](const std::string& name) -> Number {
    const std::vector<SnapshotInfo> all = SnapshotsOf(now);
    const auto found = std::ranges::find(all, name, &SnapshotInfo::name);
    if (found == all.end())
      return FailedPrecondition(
          "there is no snapshot \"{}\"; `worldkeep snapshot list` shows those that there are",
          Printable(name));
    time = found->time;
    return found->revision;
  };
  const auto of_time = [&](WallTime at) -> Number {
    // A wrong time zone is likelier than a wish for the present.
    if (at > clock + std::chrono::minutes(1))
      return OutOfRange("{} is still to come; it is {} now", FormatTime(at), FormatTime(clock));
    return timeline.At(at);
  };
  WK_ASSIGN_OR_RETURN(
      const uint64_t number,
      std::visit(Overloaded{[](std::monostate) -> Number { return 0; },
                            [](uint64_t given) -> Number { return given; }, of_snapshot, of_time,
                            [&](std::chrono::microseconds age) { return of_time(clock - age); }},
                 when));
  WK_RETURN_IF_ERROR(CheckInHistory(now, number));
  return Point{{now.universe.revision.epoch, number}, time ? *time : timeline.TimeOf(number)};
}

}  // namespace worldkeep
