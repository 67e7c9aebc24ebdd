#include "storage/history/past.h"

#include <algorithm>

#include "records/when.h"
#include "storage/history/journal.h"
#include "storage/state/job_table.h"
#include "storage/state/pins.h"
#include "util/errors.h"

namespace worldkeep {

namespace {

// Null unless the revision is that of a restore point that is a view.
std::shared_ptr<const PointView> ViewAt(const UniverseState& now, const Catalog& then,
                                        uint64_t revision) {
  for (const Job* job : std::ranges::equal_range(now.jobs->points, revision, {}, &Job::after)) {
    if (!job->point.is_view()) continue;
    PointView view{job->point, {}};
    for (const auto& [id, owner] : then.all()) {
      // The job has the name that a world has now, or had last.
      const Owner& later = *now.catalog->Find(id);
      if (Concerns(*job, !owner->is_group, owner->info.name) ||
          (later.deleted == 0 && Concerns(*job, !later.is_group, later.info.name)))
        view.owners.insert(id);
    }
    return std::make_shared<const PointView>(std::move(view));
  }
  return nullptr;
}

// None if it was not there, or nothing is left of it.
absl::StatusOr<std::optional<Owner>> OwnerAt(const UniverseState& now, const Owner& owner,
                                             uint64_t number) {
  if (owner.info.temporary || owner.created > number ||
      (owner.deleted != 0 && owner.deleted <= number))
    return std::nullopt;
  const bool pinned = now.pins->Seeing(owner.id, number, number + 1).has_value();
  const bool forgotten = number < owner.floor && !pinned;
  if (forgotten ? owner.deleted != 0 : number < now.universe.trimmed_to && !pinned)
    return std::nullopt;
  absl::StatusOr<Owner> then = owner;
  if (owner.written > number) {
    const auto version = ReadVersion(*now.snapshot, OwnerKey(owner.id), number);
    then = !version.ok() ? version.status()
           : *version    ? Owner::Decode(owner.id, **version)
                         : DataLoss("its entry is missing");
  }
  if (!then.ok()) {
    const absl::Status cause =
        At(fmt::format("world \"{}\" at revision {}", owner.info.name, number), then.status());
    if (!absl::IsDataLoss(cause)) return cause;
    then = owner;
    then->unreadable = cause;
  }
  then->deleted = 0;
  then->floor = owner.floor;
  then->names_since = owner.names_since;
  if (forgotten) {
    then->unreadable = OutOfRange(
        "the earlier history of world \"{}\" has been forgotten; the oldest that is left is "
        "revision {}",
        then->info.name, owner.floor);
  }
  return *std::move(then);
}

// `candidates` gives the owners, as they are now, that the state is to know.
absl::StatusOr<SharedState> PastOf(
    SharedState now, Revision revision,
    absl::FunctionRef<std::vector<const Owner*>(const Catalog&)> candidates) {
  if (revision == Revision()) return now;
  const uint64_t number = revision.number;
  if (revision.epoch != now->universe.revision.epoch)
    return OutOfRange("revision {} is not one of this universe", number);
  WK_RETURN_IF_ERROR(CheckInHistory(*now, number));
  now->pins->NoteRead(number);

  const auto catalog = std::make_shared<Catalog>();
  for (const Owner* owner : candidates(*now->catalog)) {
    WK_ASSIGN_OR_RETURN(std::optional<Owner> then, OwnerAt(*now, *owner, number));
    if (!then) continue;
    // One whose entry is damaged goes by its later name, unless another had that.
    if (const Owner* other = catalog->Find(!then->is_group, then->info.name)) {
      if (absl::IsDataLoss(then->unreadable)) continue;
      catalog->Erase(other->id);
    }
    catalog->Put(*std::move(then));
  }
  const auto past = std::make_shared<UniverseState>(*now);
  past->universe.revision = revision;
  past->catalog = catalog;
  past->past = true;
  past->view = ViewAt(*now, *catalog, number);
  return past;
}

}  // namespace

Point OldestPoint(const UniverseState& now) {
  const UniverseEntry& universe = now.universe;
  if (universe.trimmed_to > 0)
    return {{universe.revision.epoch, universe.trimmed_to}, universe.trimmed_time};
  const absl::StatusOr<JournalEntry> first = ReadJournalEntry(*now.snapshot, 1);
  return {{universe.revision.epoch, std::min<uint64_t>(universe.revision.number, 1)},
          first.ok() ? first->time : WallTime()};
}

absl::Status Gone(const UniverseState& now, std::string_view what) {
  const Point oldest = OldestPoint(now);
  return OutOfRange(
      "{} is before the start of history; the oldest that is left is revision {}, of {}", what,
      oldest.revision.number, FormatTime(oldest.time));
}

absl::Status CheckInHistory(const UniverseState& now, uint64_t revision) {
  if (revision > now.universe.revision.number) {
    return OutOfRange("there is no revision {} yet; the latest is {}", revision,
                      now.universe.revision.number);
  }
  if (revision >= now.universe.trimmed_to || now.pins->At(revision) != nullptr)
    return absl::OkStatus();
  return Gone(now, fmt::format("revision {}", revision));
}

absl::StatusOr<SharedState> AsOf(SharedState now, Revision revision) {
  return PastOf(std::move(now), revision, [](const Catalog& catalog) {
    std::vector<const Owner*> all;
    for (const auto& [id, owner] : catalog.all()) all.push_back(owner.get());
    return all;
  });
}

absl::StatusOr<SharedState> AsOf(SharedState now, Revision revision,
                                 const std::set<OwnerName>& owners) {
  return PastOf(std::move(now), revision, [&owners](const Catalog& catalog) {
    std::vector<const Owner*> named;
    for (const auto& [in_world, name] : owners)
      std::ranges::copy(catalog.EverNamed(in_world, name), std::back_inserter(named));
    return named;
  });
}

absl::StatusOr<SharedState> AsOf(SharedState now, Revision revision, OwnerId owner) {
  return PastOf(std::move(now), revision, [owner](const Catalog& catalog) {
    const Owner* found = catalog.Find(owner);
    return std::vector<const Owner*>(found == nullptr ? 0 : 1, found);
  });
}

}  // namespace worldkeep
