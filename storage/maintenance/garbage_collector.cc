#include "storage/maintenance/garbage_collector.h"

#include "storage/commit/job_changes.h"
#include "storage/commit/name_index.h"
#include "storage/commit/thinning.h"
#include "storage/history/journal.h"
#include "storage/state/pins.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// A transaction reads no more than this, since commits wait behind it.
class Budget {
 public:
  bool left() const { return keys_ < 1000 && bytes_ < size_t{1} << 20; }
  void Spend(size_t bytes) {
    ++keys_;
    bytes_ += bytes;
  }
  void SpendOnOwner() { keys_ += 16; }

 private:
  size_t keys_ = 0;
  size_t bytes_ = 0;
};

// Visits keys from `next` on, and moves that along. Returns whether it came to the end.
absl::StatusOr<bool> ScanSome(const UniverseState& state, std::string& next, const std::string& end,
                              Budget& budget,
                              absl::FunctionRef<void(std::string_view, std::string_view)> visit) {
  if (next >= end) return true;
  bool stopped = false;
  WK_RETURN_IF_ERROR(state.snapshot->Scan(std::string(next), end, [&](auto key, auto value) {
    next = key;
    stopped = !budget.left();
    if (stopped) return false;
    budget.Spend(value.size());
    visit(key, value);
    next += '\0';
    return true;
  }));
  if (!stopped) next = end;
  return !stopped;
}

// Takes the oldest entry out of the journal, and returns whether it was due.
absl::StatusOr<bool> TrimEntry(Transaction& transaction, Budget& budget) {
  UniverseEntry& universe = transaction.next().universe;
  if (universe.trimmed_to == universe.revision.number) return false;
  const std::string key = JournalKey(universe.trimmed_to + 1);
  const absl::StatusOr<JournalEntry> entry =
      ReadJournalEntry(*transaction.base().snapshot, universe.trimmed_to + 1);
  // A damaged entry has no age, and is of no use.
  if (!absl::IsDataLoss(entry.status())) {
    WK_RETURN_IF_ERROR(entry.status());
    const Stopwatch now = universe.stopwatch.At(transaction.time());
    const auto age =
        entry->elapsed.count() > 0
            ? now.elapsed - entry->elapsed
            : now.elapsed + std::max(now.start - floor<std::chrono::seconds>(entry->time),
                                     std::chrono::seconds(0));
    if (age < GarbageCollector::kLeastAge ||
        (age < universe.limits.age && universe.history_bytes <= universe.limits.bytes))
      return false;
    if (entry->request_id != Uuid())
      transaction.unversioned().push_back({RequestKey(entry->request_id), std::nullopt});
    universe.history_bytes -= std::min(universe.history_bytes, entry->bytes);
    universe.trimmed_time = entry->time;
  }
  budget.Spend(entry.ok() ? entry->bytes : 0);
  transaction.unversioned().push_back({key, std::nullopt});
  ++universe.trimmed_to;
  return true;
}

// A damaged key counts as an object.
absl::StatusOr<bool> HasObjects(const UniverseState& state, OwnerId group) {
  bool any = false;
  for (const std::string_view space : {kHeadSpace, kRecordSpace}) {
    for (const ObjectKind kind : {ObjectKind::kPlayer, ObjectKind::kGroupResource}) {
      const std::string prefix = std::string(space) + ObjectPrefix(kind, group);
      const absl::Status status = state.snapshot->Scan(prefix, KeyAfter(prefix), [&](auto, auto) {
        any = true;
        return false;
      });
      if (any || absl::IsDataLoss(status)) return true;
      WK_RETURN_IF_ERROR(status);
    }
  }
  return false;
}

bool NothingSees(const UniverseState& state, const Owner& world) {
  if (world.to_sweep) return false;
  if (world.info.temporary) return true;
  return world.floor_swept == world.floor &&
         world.deleted <= std::max(state.universe.trimmed_to, world.floor) &&
         !state.pins->Seeing(world.id, world.created, world.deleted);
}

}  // namespace

absl::StatusOr<bool> GarbageCollector::Thin(Transaction& transaction) {
  const UniverseState& base = transaction.base();
  if (thinned_ == std::tie(base.catalog, base.pins, base.jobs)) return false;
  ThinRestorePoints(transaction);
  // Only once there is nothing left to write, since a write may fail.
  if (transaction.unversioned().empty()) thinned_ = {base.catalog, base.pins, base.jobs};
  return false;
}

absl::StatusOr<bool> GarbageCollector::Trim(Transaction& transaction) {
  UniverseEntry& universe = transaction.next().universe;
  // A quiet service must not take its own silence for a jump of the clock.
  if (const Stopwatch now = universe.stopwatch.At(transaction.time());
      abs(now.seen - universe.stopwatch.seen) >= std::chrono::hours(1))
    universe.stopwatch = now;
  std::string next = trim_next_;
  Budget budget;
  for (bool due = true; due && budget.left();) {
    next = std::max(next, RetentionKey(kHistory, universe.trimmed_to));
    WK_ASSIGN_OR_RETURN(
        due,
        ScanSome(transaction.base(), next, RetentionKey(kHistory, universe.trimmed_to + 1), budget,
                 [&](auto key, auto value) { transaction.retention().Reassign(key, value); }));
    if (!due) break;
    WK_ASSIGN_OR_RETURN(due, TrimEntry(transaction, budget));
  }
  DropExpiredJobs(transaction);
  trim_next_ = next;
  return !budget.left();
}

absl::StatusOr<bool> GarbageCollector::Forget(Transaction& transaction) {
  const UniverseState& base = transaction.base();
  std::optional<Forgetting> work = forgetting_;
  // CollectDeletedWorlds does not wait for this to finish with a temporary world.
  if (work && base.catalog->Find(work->world) == nullptr) work.reset();
  for (const Owner* world : base.catalog->Of(Catalog::Kind::kForgetting, work ? 0 : 1)) {
    const uint64_t first = std::max({world->created, world->floor_swept, base.universe.trimmed_to});
    work = {world->id, world->floor, RetentionKey(kHistory, first)};
  }
  if (!work) return false;
  Budget budget;
  WK_ASSIGN_OR_RETURN(const bool done,
                      ScanSome(base, work->next, RetentionKey(kHistory, work->floor + 1), budget,
                               [&](auto key, auto value) {
                                 const std::string_view stored = ParseRetentionKey(key).stored_key;
                                 if (IsOfObject(stored) && OwnerOfStoredKey(stored) == work->world)
                                   transaction.retention().Reassign(key, value);
                               }));
  if (done) {
    Owner world = *base.catalog->Find(work->world);
    world.floor_swept = work->floor;
    transaction.AmendOwner(std::move(world));
    work.reset();
  }
  forgetting_ = work;
  return true;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it is a Task.
absl::StatusOr<bool> GarbageCollector::CollectDeletedWorlds(Transaction& transaction) {
  const UniverseState& base = transaction.base();
  Budget budget;
  bool swept = false;
  for (const Owner* stored : base.catalog->Of(Catalog::Kind::kUnswept)) {
    if (!budget.left()) break;
    Owner world = *stored;
    absl::StatusOr<bool> done = true;
    for (const std::string& prefix : PrefixesOfWorld(world.id)) {
      world.to_sweep = std::max(*world.to_sweep, prefix);
      done = ScanSome(base, *world.to_sweep, KeyAfter(prefix), budget, [&](auto key, auto value) {
        transaction.retention().RetireInPlace(key, value, world.deleted);
      });
      if (!done.value_or(false)) break;
    }
    // Damage keeps the rest of that world where it is, and must not hold up the others.
    if (!absl::IsDataLoss(done.status())) WK_RETURN_IF_ERROR(done.status());
    if (done.value_or(false)) world.to_sweep.reset();
    if (world.to_sweep == stored->to_sweep) continue;
    transaction.AmendOwner(std::move(world));
    budget.SpendOnOwner();
    swept = true;
  }
  if (swept) return true;
  for (const Owner* owner : base.catalog->DeletedBefore(base.universe.trimmed_to)) {
    if (!budget.left()) break;
    if (!NothingSees(base, *owner)) continue;
    Edit(transaction.next().catalog).Erase(owner->id);
    transaction.unversioned().push_back({OwnerKey(owner->id), std::nullopt});
    budget.Spend(0);
  }
  return !transaction.unversioned().empty();
}

// A few may as well stay, so that a group that is empty for a while can be listed and rolled back.
// NOLINTNEXTLINE(readability-make-member-function-const): it is a Task.
absl::StatusOr<bool> GarbageCollector::EndEmptyGroups(Transaction& transaction) {
  constexpr size_t kFew = kMaxGroups / 10;
  constexpr size_t kAtOnce = 64;
  const UniverseState& base = transaction.base();
  for (const Owner* stored : base.catalog->Of(Catalog::Kind::kPerhapsEmpty, kAtOnce)) {
    if (transaction.next().catalog->groups() <= kFew) break;
    Owner group = *stored;
    WK_ASSIGN_OR_RETURN(group.occupied, HasObjects(base, group.id));
    // It is empty at this revision, so its end needs no revision of its own.
    if (!group.occupied) group.deleted = base.universe.revision.number;
    transaction.AmendOwner(std::move(group));
  }
  return !transaction.unversioned().empty();
}

absl::StatusOr<bool> GarbageCollector::Review(Transaction& transaction) {
  const UniverseEntry& universe = transaction.base().universe;
  const std::chrono::seconds elapsed = universe.stopwatch.At(transaction.time()).elapsed;
  if (!reviewed_at_) reviewed_at_ = elapsed;
  if (!review_) {
    if (universe.pinned_bytes == 0 || elapsed < *reviewed_at_ + std::chrono::hours(1)) return false;
    reviewed_at_ = elapsed;
    review_.emplace();
  }
  WK_RETURN_IF_ERROR(review_->Step(transaction));
  if (review_->done()) review_.reset();
  return review_.has_value();
}

absl::StatusOr<bool> GarbageCollector::IndexNames(Transaction& transaction) {
  constexpr size_t kTried = 16;
  for (const Owner* group : transaction.base().catalog->Of(Catalog::Kind::kWithoutNames, kTried)) {
    std::string next = group->id == naming_ ? naming_next_ : "";
    const absl::Status status = IndexSomeNames(transaction, *group, next);
    if (absl::IsDataLoss(status)) continue;  // its players are found by reading all
    WK_RETURN_IF_ERROR(status);
    naming_ = group->id;
    naming_next_ = std::move(next);
    return true;
  }
  return false;
}

absl::StatusOr<bool> GarbageCollector::Release(Transaction& transaction) {
  const UniverseState& base = transaction.base();
  const bool begins = release_next_.empty();
  if (begins && released_ == std::tie(base.catalog, base.pins)) return false;
  std::string next = begins ? RetentionKey(kHistory + 1, 0) : release_next_;
  const std::string end = KeyAfter(kRetentionSpace);
  Budget budget;
  while (next < end && budget.left() && base.universe.pinned_bytes > 0) {
    std::optional<uint64_t> retainer;
    WK_RETURN_IF_ERROR(base.snapshot->Scan(next, end, [&](std::string_view key, auto) {
      retainer = ParseRetentionKey(key).retainer;
      return false;
    }));
    budget.Spend(0);
    const std::string after = retainer ? RetentionKey(*retainer, UINT64_MAX) : end;
    if (!retainer || transaction.retention().IsRetainer(*retainer)) {
      next = after;
    } else {
      WK_RETURN_IF_ERROR(ScanSome(base, next, after, budget, [&](auto key, auto value) {
                           transaction.retention().Reassign(key, value);
                         }).status());
    }
  }
  if (begins) released_ = {base.catalog, base.pins};
  release_next_ = budget.left() || next >= end ? "" : next;
  return !release_next_.empty() || !begins;  // retainers may have gone during a long pass
}

}  // namespace worldkeep
