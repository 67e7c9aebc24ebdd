#include "world/saving/autosave.h"

#include <algorithm>

namespace worldkeep {
namespace {

// Unloaded columns are saved sooner than the interval, to free their memory and their claims.
constexpr Duration kParkedWait = std::chrono::seconds(1);
// A kill sets scheduled ticks back by at most this and an interval. Saving them with each autosave
// would cost every column that has one, due or not.
constexpr Duration kScheduledTicksAge = std::chrono::minutes(1);
constexpr size_t kMaxUnreadAtOnce = 256;
constexpr int kMaxRetries = 4;

}  // namespace

Autosave::Autosave(LeaseClient& lease, RecordStore& records, ObjectTracker& keeper, ColumnLoader& columns,
                   Departures& departures, const WorldOptions& options, Executor& world)
    : keeper_(keeper),
      columns_(columns),
      departures_(departures),
      options_(options),
      refusals_(keeper, departures, options, [&columns](ColumnPos at) { columns.Forget(at); }),
      storage_{lease, records, keeper.schema(), give_up_.get_token(),
               [&world, &options](const absl::Status& problem) {
                 world.Execute([&options, problem] { options.on_problem(problem); });
               }} {}

void Autosave::BeginClosing() {
  closing_ = true;
  refusals_.BeginClosing();
}

void Autosave::NoteDelivery(ColumnPos position, bool certain) {
  bool& known = unread_[position];
  known = known || certain;
  unread_due_ = true;
}

std::vector<TrackedObject*> Autosave::TakeUnread() {
  std::vector<TrackedObject*> columns;
  if (!std::exchange(unread_due_, false) || closing_) return columns;
  for (const bool certain : {true, false}) {
    std::erase_if(unread_, [&](const auto& each) {
      TrackedObject* column = keeper_.residents().Find(each.first);
      // Any later load brings them along.
      if (column == nullptr) return !columns_.IsLoading(each.first);
      if (each.second != certain || !column->live) return false;
      if (columns.size() == kMaxUnreadAtOnce) {
        unread_due_ = true;
        return false;
      }
      if (column->takes_entities && column->stored.terrain) columns.push_back(column);
      return true;
    });
  }
  return columns;
}

void Autosave::AddSurroundings(const std::vector<PieceId>& departed, std::vector<SaveUnit*>& pieces) {
  std::set<const TrackedObject*> residents;
  for (const PieceId id : departed) {
    SaveUnit* piece = pieces.emplace_back(keeper_.pieces().Find(id));
    residents.insert({piece->stored_in, piece->home});
  }
  residents.erase(nullptr);
  if (std::exchange(columns_wait_, false)) {
    for (const TrackedObject* each : keeper_.residents().All()) {
      if (!each->live) residents.insert(each);
    }
  }
  for (const TrackedObject* each : residents) {
    std::ranges::copy_if(keeper_.PiecesOf(*each), std::back_inserter(pieces),
                         [](const SaveUnit* piece) { return piece->dirty && !piece->refused; });
  }
}

void Autosave::Begin() {
  if (writing_) return;
  const Duration now = keeper_.now();
  columns_wait_ = keeper_.TakeColumnParked() || columns_wait_;
  const bool asked = closing_ || !requested_.empty();
  const bool all = asked || now - last_autosave_ >= options_.autosave_interval;
  const bool player_left = keeper_.TakePlayerParked();
  const bool unloaded = std::exchange(hurry_, false) || now - last_cut_ >= kParkedWait;
  const Clock::time_point start = Clock::now();
  const bool quick = start >= next_quick_cut_ &&
                     (departures_.due() || keeper_.pieces().any_hurried() || unread_due_);
  if (!all && !player_left && !quick && !(columns_wait_ && unloaded)) return;
  last_cut_ = now;
  if (all) last_autosave_ = now;
  promised_ = std::exchange(requested_, {});
  retries_ = 0;

  keeper_.Sync();
  const std::vector<PieceId> departed = departures_.Take(all);
  keeper_.PlayBack();
  keeper_.Sync();
  std::vector<SaveUnit*> pieces;
  if (all) keeper_.MarkScheduledTicks(asked ? Duration(1) : kScheduledTicksAge);
  if (all || player_left) pieces = keeper_.pieces().Dirty();
  // A player may take along what came from anywhere without having been declared, but not that.
  if (!all)
    std::erase_if(pieces, [](const SaveUnit* each) { return each->only_moved || each->refused; });
  for (const PieceId id : keeper_.pieces().TakeHurried()) {
    SaveUnit* piece = keeper_.pieces().Find(id);
    if (piece != nullptr && piece->dirty && !piece->refused) pieces.push_back(piece);
  }
  columns_wait_ = !all && (columns_wait_ || player_left);
  AddSurroundings(departed, pieces);
  if (!pieces.empty()) next_quick_cut_ = start + options_.share_interval;
  Write(std::move(pieces), TakeUnread());
  if (all && writing_) pause_ = Clock::now() - start;
}

void Autosave::Write(std::vector<SaveUnit*> pieces, const std::vector<TrackedObject*>& unread) {
  if (pieces.empty() && unread.empty()) return Complete();
  writing_ =
      RunOn<SaveBatch>(writer_, [this, cut = TakeCut(keeper_, std::move(pieces), unread)]() mutable {
        WriteCut(storage_, cut);
        return absl::StatusOr<SaveBatch>(std::move(cut));
      });
}

bool Autosave::Lose(const Address& address, const absl::Status& why) {
  if (writing_) return false;
  const absl::Status loss = refusals_.Lose(address, why);
  if (loss.ok()) return true;
  for (const DonePromise& promise : std::exchange(requested_, {})) promise->Complete(loss);
  return true;
}

void Autosave::TakeIn(SaveBatch& cut) {
  // The game's systems must not change anything before all is noted.
  const detail::AnyStore::Lock lock(keeper_.entities().any());
  for (CutObject& object : cut.objects) {
    if (!object.unread && object.arrivals.empty()) continue;
    TrackedObject& column = *keeper_.residents().Find(object.address);
    if (object.unread || !column.live) {
      NoteDelivery(object.address.column, true);
      next_quick_cut_ = Clock::now() + options_.share_interval;
      continue;
    }
    std::vector<StoredEntity> stored = *column.stored.entities;
    for (const SharedHolder& holder : object.arrivals) {
      SaveUnit& entity = keeper_.Admit(column, holder);
      entity.stored_in = &column;
      stored.push_back({entity.id, entity.rank, holder});
    }
    column.stored.entities = std::make_shared<const std::vector<StoredEntity>>(std::move(stored));
    column.stored.entity_records.reset();
  }
}

void Autosave::Finish() {
  if (!writing_ || !writing_->ready()) return;
  const auto cut = std::make_shared<SaveBatch>(*writing_->Get());
  writing_.reset();
  keeper_.Sync();
  RecordCut(keeper_, *cut);
  TakeIn(*cut);
  const Refusals::Verdict verdict = refusals_.Judge(*cut, retries_++ == kMaxRetries);
  failure_.Update(verdict.first);
  for (const CutObject& object : cut->objects) {
    if (TrackedObject* resident = keeper_.residents().Find(object.address))
      keeper_.EraseIfDone(*resident);
  }
  // Those who have asked since have lost these changes too.
  if (!verdict.first.ok() && absl::IsAborted(verdict.first)) {
    for (const DonePromise& promise : std::exchange(requested_, {}))
      promise->Complete(verdict.first);
  }
  writer_.Execute([dropped = std::move(*cut)] {});  // freeing it takes a while
  // At once, so that no system can spoil them again.
  keeper_.Sync();
  std::vector<SaveUnit*> again;
  for (const PieceId id : verdict.retry) {
    SaveUnit* piece = keeper_.pieces().Find(id);
    if (piece != nullptr && piece->dirty) again.push_back(piece);
  }
  Write(std::move(again), {});
}

void Autosave::Complete() {
  absl::Status status = std::exchange(failure_, {});
  if (promised_.empty()) return;
  status.Update(keeper_.homes().CheckAllHoused());
  for (const DonePromise& promise : std::exchange(promised_, {}))
    promise->Complete(status.ok() ? absl::StatusOr<Done>(Done()) : status);
}

}  // namespace worldkeep
