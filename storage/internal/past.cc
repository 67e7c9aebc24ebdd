#include "worldkeep/storage/internal/past.h"

#include "worldkeep/chunks/internal/history/when.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/internal/job_book.h"
#include "worldkeep/storage/internal/journal.h"
#include "worldkeep/storage/internal/pins.h"

namespace worldkeep {

namespace {

// Null unless the revision is that of a restore point that is a view.
std::shared_ptr<const PointView> ViewAt(const Moment& now, const Catalog& then, uint64_t revision) {
  for (const Job* job : now.jobs->points) {
    if (job->after != revision || !job->point.is_view()) continue;
    PointView view{job->point, {}};
    for (const bool in_world : {true, false}) {
      for (const std::string& name : in_world ? job->worlds : job->groups) {
        // The job has the name that a world has now, or had last.
        for (const Owner* owner : {now.catalog->Find(in_world, name), then.Find(in_world, name)}) {
          if (owner != nullptr) view.owners.insert(owner->id);
        }
      }
    }
    return std::make_shared<const PointView>(std::move(view));
  }
  return nullptr;
}

}  // namespace

Point OldestPoint(const Moment& now) {
  const UniverseEntry& universe = now.universe;
  if (universe.trimmed_to > 0)
    return {{universe.revision.epoch, universe.trimmed_to}, universe.trimmed_time};
  const absl::StatusOr<JournalEntry> first = ReadJournalEntry(now, 1);
  return {{universe.revision.epoch, std::min<uint64_t>(universe.revision.number, 1)},
          first.ok() ? first->time : WallTime()};
}

absl::Status Gone(const Moment& now, std::string_view what) {
  const Point oldest = OldestPoint(now);
  return OutOfRange(
      "{} is before the start of history; the oldest that is left is revision {}, of {}", what,
      oldest.revision.number, FormatTime(oldest.time));
}

absl::Status CheckInHistory(const Moment& now, uint64_t revision) {
  if (revision > now.universe.revision.number) {
    return OutOfRange("there is no revision {} yet; the latest is {}", revision,
                      now.universe.revision.number);
  }
  if (revision >= now.universe.trimmed_to || now.pins->At(revision) != nullptr)
    return absl::OkStatus();
  return Gone(now, fmt::format("revision {}", revision));
}

absl::StatusOr<std::shared_ptr<const Moment>> AsOf(std::shared_ptr<const Moment> now,
                                                   Revision revision) {
  if (revision == Revision()) return now;
  const uint64_t number = revision.number;
  if (revision.epoch != now->universe.revision.epoch)
    return OutOfRange("revision {} is not one of this universe", number);
  WK_RETURN_IF_ERROR(CheckInHistory(*now, number));
  now->pins->NoteRead(number);

  const auto catalog = std::make_shared<Catalog>();
  for (const auto& [id, owner] : now->catalog->all()) {
    if (owner->info.temporary || owner->created > number ||
        (owner->deleted != 0 && owner->deleted <= number))
      continue;
    const bool pinned = now->pins->Seeing(id, number, number + 1).has_value();
    const bool forgotten = number < owner->floor && !pinned;
    if (forgotten ? owner->deleted != 0 : number < now->universe.trimmed_to && !pinned) continue;
    Owner then = *owner;
    if (owner->written > number) {
      const auto version = ReadVersion(*now->snapshot, OwnerKey(id), number);
      const std::string place =
          fmt::format("world \"{}\" at revision {}", owner->info.name, number);
      WK_RETURN_IF_ERROR(At(place, version.status()));
      if (!*version) return Damaged("{}: its entry is missing", place);
      WK_ASSIGN_OR_RETURN(then, Owner::Decode(id, **version));
    }
    then.floor = owner->floor;
    then.forgotten = forgotten;
    catalog->Put(std::move(then));
  }
  const auto past = std::make_shared<Moment>(*now);
  past->universe.revision = revision;
  past->catalog = catalog;
  past->past = true;
  past->view = ViewAt(*now, *catalog, number);
  return past;
}

}  // namespace worldkeep
