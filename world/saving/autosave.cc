#include "world/saving/autosave.h"

#include <algorithm>

namespace worldkeep {
namespace {

// Unloaded columns are saved sooner than the interval, to free their memory and their claims.
constexpr Duration kPendingWait = std::chrono::seconds(1);
// A kill sets scheduled ticks back by at most this and an interval. Saving them with each autosave
// would cost every column that has one, due or not.
constexpr Duration kScheduledTicksAge = std::chrono::minutes(1);
constexpr size_t kMaxUnreadAtOnce = 256;
constexpr int kMaxRetries = 4;

}  // namespace

Autosave::Autosave(LeaseClient& lease, RecordStore& records, ObjectTracker& tracker,
                   ColumnLoader& columns, Departures& departures, Executor& world)
    : tracker_(tracker),
      columns_(columns),
      departures_(departures),
      refusals_(tracker, departures, columns),
      storage_{lease, records, tracker.schema(), give_up_.get_token(),
               [&world, &tracker](const absl::Status& problem) {
                 world.Execute([&tracker, problem] { tracker.Report(problem); });
               }} {}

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
      TrackedObject* column = tracker_.objects().Find(each.first);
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

void Autosave::AddSurroundings(const std::vector<UnitId>& departed, std::vector<SaveUnit*>& units) {
  std::set<const TrackedObject*> objects;
  for (const UnitId id : departed) {
    SaveUnit* unit = units.emplace_back(tracker_.units().Find(id));
    objects.insert({unit->stored_in, unit->host});
  }
  objects.erase(nullptr);
  if (std::exchange(columns_wait_, false)) {
    for (const TrackedObject* each : tracker_.objects().All()) {
      if (!each->live) objects.insert(each);
    }
  }
  for (const TrackedObject* each : objects) {
    std::ranges::copy_if(tracker_.UnitsOf(*each), std::back_inserter(units),
                         [](const SaveUnit* unit) { return unit->dirty && !unit->refused; });
  }
}

void Autosave::Begin() {
  if (writing_) return;
  const Duration now = tracker_.now();
  columns_wait_ = tracker_.TakeColumnPending() || columns_wait_;
  const bool asked = closing_ || !requested_.empty();
  const bool all = asked || now - last_autosave_ >= tracker_.options().autosave_interval;
  const bool player_left = tracker_.TakePlayerPending();
  const bool unloaded = std::exchange(save_soon_, false) || now - last_batch_ >= kPendingWait;
  const Clock::time_point start = Clock::now();
  const bool quick = start >= next_quick_batch_ &&
                     (departures_.due() || tracker_.units().any_urgent() || unread_due_);
  if (!all && !player_left && !quick && !(columns_wait_ && unloaded)) return;
  last_batch_ = now;
  if (all) last_autosave_ = now;
  promised_ = std::exchange(requested_, {});
  retries_ = 0;

  tracker_.Sync();
  const std::vector<UnitId> departed = departures_.Take(all);
  tracker_.PlayBackAndSync();
  std::vector<SaveUnit*> units;
  if (all) tracker_.MarkScheduledTicks(asked ? Duration(1) : kScheduledTicksAge);
  if (all || player_left) units = tracker_.units().Dirty();
  // A player may take along what came from any unit without a declared transfer, but not from one
  // that has only moved.
  if (!all)
    std::erase_if(units, [](const SaveUnit* each) { return each->only_moved || each->refused; });
  for (const UnitId id : tracker_.units().TakeUrgent()) {
    SaveUnit* unit = tracker_.units().Find(id);
    if (unit != nullptr && unit->dirty && !unit->refused) units.push_back(unit);
  }
  columns_wait_ = !all && (columns_wait_ || player_left);
  AddSurroundings(departed, units);
  if (!units.empty()) next_quick_batch_ = start + tracker_.options().share_interval;
  Write(std::move(units), TakeUnread());
  if (all && writing_) pause_ = Clock::now() - start;
}

void Autosave::Write(std::vector<SaveUnit*> units, const std::vector<TrackedObject*>& unread) {
  if (units.empty() && unread.empty()) return Complete();
  writing_ = RunOn<SaveBatch>(
      writer_, [this, batch = TakeSaveBatch(tracker_, std::move(units), unread)]() mutable {
        WriteSaveBatch(storage_, batch);
        return absl::StatusOr<SaveBatch>(std::move(batch));
      });
}

bool Autosave::Lose(const Address& address, const absl::Status& why) {
  if (writing_) return false;
  const absl::Status loss = refusals_.Lose(address, why);
  if (!loss.ok()) CompleteAll(std::exchange(requested_, {}), loss);
  return true;
}

void Autosave::AddArrivals(SaveBatch& batch) {
  // The game's systems must not change anything before all is noted.
  const detail::AnyStore::Lock lock(tracker_.entities().any());
  for (BatchObject& object : batch.objects) {
    if (!object.unread && object.arrivals.empty()) continue;
    TrackedObject& column = *tracker_.objects().Find(object.address);
    if (object.unread || !column.live) {
      NoteDelivery(object.address.column, true);
      next_quick_batch_ = Clock::now() + tracker_.options().share_interval;
      continue;
    }
    std::vector<StoredEntity> stored = *column.stored.entities;
    for (const SharedHolder& holder : object.arrivals) {
      SaveUnit& entity = tracker_.AddEntity(column, holder);
      entity.stored_in = &column;
      stored.push_back({entity.id, entity.rank, holder});
    }
    column.stored.entities = std::make_shared<const std::vector<StoredEntity>>(std::move(stored));
    column.stored.entity_records.reset();
  }
}

void Autosave::Finish() {
  if (!writing_ || !writing_->ready()) return;
  const auto batch = std::make_shared<SaveBatch>(*writing_->Get());
  writing_.reset();
  tracker_.Sync();
  RecordSaveBatch(tracker_, *batch);
  AddArrivals(*batch);
  const Refusals::Result result = refusals_.Handle(*batch, retries_++ == kMaxRetries, closing_);
  failure_.Update(result.first);
  for (const BatchObject& object : batch->objects) {
    if (TrackedObject* tracked = tracker_.objects().Find(object.address))
      tracker_.EraseIfDone(*tracked);
  }
  // Saves that were requested meanwhile have lost these changes too.
  if (absl::IsAborted(result.first)) CompleteAll(std::exchange(requested_, {}), result.first);
  writer_.Execute([dropped = std::move(*batch)] {});  // freeing it takes a while
  // Retry at once, so that no system can make the values invalid again.
  tracker_.Sync();
  std::vector<SaveUnit*> again;
  for (const UnitId id : result.retry) {
    SaveUnit* unit = tracker_.units().Find(id);
    if (unit != nullptr && unit->dirty) again.push_back(unit);
  }
  Write(std::move(again), {});
}

void Autosave::Complete() {
  absl::Status status = std::exchange(failure_, {});
  if (promised_.empty()) return;
  status.Update(tracker_.placement().CheckAllHosted());
  CompleteAll(std::exchange(promised_, {}), status);
}

}  // namespace worldkeep
