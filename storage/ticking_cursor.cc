#include "storage/ticking_cursor.h"

#include <algorithm>

#include "storage/history/journal.h"
#include "storage/state/listing.h"
#include "storage/streams/ticking_cells.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kBatchCells = 65'536;
// What looking at a column, and the details of a cell, count for.
constexpr size_t kLookCells = 256;
constexpr size_t kDetailCells = 8;

}  // namespace

// Queues the columns that have changed since the query's revision, if the journal can tell.
bool TickingCursor::Resume() {
  const Revision now = state_->universe.revision;
  if (state_->past || query_.resume.epoch != now.epoch || query_.resume.number > now.number)
    return false;
  const std::string prefix = ObjectPrefix(ObjectKind::kColumn, reader_.world());
  std::set<ColumnPos> changed;
  bool possible = true;
  const absl::Status status =
      ReadJournal(*state_, query_.resume.number, [&](const JournalEntry& entry) {
        for (const JournalEntry::Change& change : entry.changes) {
          const ColumnPos position = AddressOfKey(change.object_key).column;
          if (change.object_key.starts_with(prefix) && Covers(position)) changed.insert(position);
        }
        // The world may then be another of the same name.
        return possible = changed.size() <= kMaxStreamColumns &&
                          std::ranges::count(entry.owners, reader_.world()) == 0;
      });
  if (!status.ok() || !possible) return false;
  to_check_.assign(changed.begin(), changed.end());
  return true;
}

absl::StatusOr<bool> TickingCursor::BeginRound(TickingUpdate& update) {
  if (reader_.world() == OwnerId{}) {
    WK_RETURN_IF_ERROR(reader_.Open(query_.world, query_.as_of).status());
    reader_.Follow([this](ColumnPos position) { return Covers(position); });
  }
  WK_ASSIGN_OR_RETURN(ChangeFeed::Update latest, reader_.Take());
  if (marked_ && marked_->universe.revision == latest.state->universe.revision) return false;
  state_ = std::move(latest.state);
  snapshot_ = marked_ ? latest.overflowed : !Resume();
  if (snapshot_) {
    marked_.reset();
    page_.emplace();
    update.afresh = true;
  } else if (marked_) {
    to_check_.assign(latest.changed.begin(), latest.changed.end());
  }
  return true;
}

absl::Status TickingCursor::ListMore() {
  WK_ASSIGN_OR_RETURN(
      const Listing listing,
      ListObjects(*state_, {ObjectKind::kColumn, query_.world, query_.area, *page_}));
  if (!listing.gaps.empty()) return DataLoss("{}", listing.gaps.front());
  for (const ListedObject& object : listing.objects) to_check_.push_back(object.address.column);
  page_ = listing.next_page;
  if (page_->empty()) page_.reset();
  return absl::OkStatus();
}

TickingColumn TickingCursor::Compare(ColumnPos position) const {
  const Address address = Address::Column(query_.world, position);
  TickingColumn now = ReadTickingCells(*state_, address, query_.details);
  if (!marked_ || !now.status.ok()) return now;
  const TickingColumn before = ReadTickingCells(*marked_, address, query_.details);
  if (!before.status.ok()) return now;
  TickingColumn change{position};
  std::ranges::set_difference(before.started, now.started, std::back_inserter(change.stopped));
  for (size_t i = 0, old = 0; i < now.started.size(); ++i) {
    while (old < before.started.size() && before.started[old] < now.started[i]) ++old;
    const bool ticked = old < before.started.size() && before.started[old] == now.started[i];
    if (ticked && (!query_.details || before.details[old] == now.details[i])) continue;
    change.started.push_back(now.started[i]);
    if (query_.details) change.details.push_back(std::move(now.details[i]));
  }
  return change;
}

absl::StatusOr<std::optional<TickingUpdate>> TickingCursor::Next() {
  TickingUpdate update;
  if (!state_) {
    WK_ASSIGN_OR_RETURN(const bool begun, BeginRound(update));
    if (!begun) return std::nullopt;
  }
  if (to_check_.empty() && page_) WK_RETURN_IF_ERROR(ListMore());
  for (size_t cells = 0; cells < kBatchCells && !to_check_.empty(); to_check_.pop_front()) {
    TickingColumn column = Compare(to_check_.front());
    if (IsTransient(column.status)) return column.status;
    cells += kLookCells + column.started.size() + column.stopped.size() +
             kDetailCells * column.details.size();
    const bool says_nothing = column.status.ok() && column.started.empty() &&
                              column.stopped.empty() && (snapshot_ || !column.whole);
    if (!says_nothing) update.columns.push_back(std::move(column));
  }
  if (!to_check_.empty() || page_) return update;
  marked_ = std::move(state_);
  update.mark = marked_->universe.revision;
  return update;
}

}  // namespace worldkeep
