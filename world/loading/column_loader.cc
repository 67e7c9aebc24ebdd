#include "world/loading/column_loader.h"

#include <algorithm>
#include <numeric>

#include "util/backoff.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Enough to keep storage busy from one tick to the next.
constexpr size_t kMaxLoads = 512;
// These bound the time that one tick spends on columns coming and going.
constexpr size_t kMaxStartsPerTick = 256;
constexpr std::chrono::milliseconds kArrivalTimePerTick(4);
// A tick unloads a share of the idle columns, between the first two limits. The third applies when
// memory is short, or on closing.
constexpr size_t kMinUnloadsPerTick = 4;
constexpr size_t kMaxUnloadsPerTick = 16;
constexpr size_t kUrgentUnloadsPerTick = 128;

constexpr size_t kTypicalColumnBytes = 256 << 10;  // until some have been measured
constexpr double kFirst = -1;                      // as a distance

}  // namespace

ColumnLoader::ColumnLoader(LeaseClient& lease, ObjectTracker& tracker, ColumnReplicas& replicas)
    : lease_(lease),
      tracker_(tracker),
      replicas_(replicas),
      generators_(tracker.options().generator_threads) {}

ColumnLoader::Column& ColumnLoader::Want(ColumnPos position, double distance) {
  const auto [entry, added] = columns_.try_emplace(position);
  Column& column = entry->second;
  if (added && tracker_.objects().Find(position) != nullptr) distance = kFirst;  // it is pending
  if (column.state == State::kQueued && (added || distance < column.distance)) {
    queue_.erase({column.distance, position});
    column.distance = distance;
    queue_.emplace(distance, position);
  }
  return column;
}

void ColumnLoader::Hold(Area area) {
  const ColumnPos centre{std::midpoint(area.min.x, area.max.x),
                         std::midpoint(area.min.z, area.max.z)};
  if (closed_) return;
  area.ForEach([&](ColumnPos position) {
    Column& column = Want(position, SquareDistance(position, centre));
    if (column.holds++ == 0) idle_.erase({column.leave_at, position});
  });
}

void ColumnLoader::Release(Area area) {
  if (closed_) return;
  area.ForEach([&](ColumnPos position) {
    Column& column = columns_.at(position);
    if (--column.holds == 0 && !column.visit) Drop(position, tracker_.options().linger);
  });
}

void ColumnLoader::Visit(ColumnPos position) {
  if (closed_) return;
  Column& column = Want(position, kFirst);
  if (column.state == State::kWaiting || column.state == State::kReplica)
    tracker_.placement().NoteForeign(position);
  if (column.state > State::kRetrying) return;
  if (!std::exchange(column.visit, true)) ++visits_;
}

void ColumnLoader::Drop(ColumnPos position, Duration linger) {
  Column& column = columns_.at(position);
  if (column.state == State::kLive) {
    idle_.erase({column.leave_at, position});
    column.leave_at = now_ + linger;
    idle_.emplace(column.leave_at, position);
    return;
  }
  queue_.erase({column.distance, position});
  for (auto* loads : {&loads_, &waits_}) {
    if (auto load = loads->extract(position)) load.mapped().arrival.Cancel();
  }
  replicas_.Drop(position);
  columns_.erase(position);
}

void ColumnLoader::Forget(ColumnPos position) {
  const auto entry = columns_.find(position);
  if (entry == columns_.end() || entry->second.state != State::kLive) return;
  const int holds = entry->second.holds;
  idle_.erase({entry->second.leave_at, position});
  columns_.erase(entry);
  if (holds > 0) Want(position, 0).holds = holds;
}

void ColumnLoader::HandOver(ColumnPos position) {
  Column& column = columns_.at(position);
  idle_.erase({column.leave_at, position});
  handing_over_.insert(position);
  Conclude(position, State::kHandingOver);
  tracker_.Unload(*tracker_.objects().Find(position));
}

void ColumnLoader::Close() {
  replicas_.Close();
  closed_ = true;
  visits_ = 0;
  std::vector<ColumnPos> positions;
  for (auto& [position, column] : columns_) {
    column.holds = 0;
    positions.push_back(position);
  }
  for (const ColumnPos position : positions) Drop(position, {});
}

Future<ColumnLoader::Arrival> ColumnLoader::Generate(ColumnPos position, Claim claim) {
  if (!tracker_.options().generator) return Future<Arrival>::Ready(NotFound("is absent"));
  auto generate = [this, position, claim = std::move(claim)]() mutable -> absl::StatusOr<Arrival> {
    absl::StatusOr<Holder<ChunkStore>> holder = tracker_.options().generator(position);
    if (holder.ok())
      return Arrival{std::move(claim),
                     LoadedColumn::Generated(tracker_.schema(), *std::move(holder))};
    // NOT_FOUND would pass for an absent column.
    const absl::Status cause = absl::IsNotFound(holder.status())
                                   ? FailedPrecondition("{}", MessageOf(holder.status()))
                                   : holder.status();
    return At(tracker_.AddressOf(position).ToString(), At("generating", cause));
  };
  return RunOn<Arrival>(generators_, std::move(generate));
}

void ColumnLoader::Conclude(ColumnPos position, State state) {
  Column& column = columns_.at(position);
  column.state = state;
  if (state == State::kWaiting || state == State::kReplica) {
    replicas_.Want(position);
    tracker_.placement().NoteForeign(position);
  } else {
    replicas_.Drop(position);
  }
  if (std::exchange(column.visit, false)) --visits_;
  if (column.holds == 0) Drop(position, {});
}

void ColumnLoader::Arrive(ColumnPos position, absl::StatusOr<Arrival> arrival,
                          std::shared_ptr<ClaimNotice> notice) {
  Column& column = columns_.at(position);
  const absl::Status failure = arrival.status();
  if (IsTransient(failure)) {
    column.state = State::kRetrying;
    retries_.emplace(Clock::now() + Backoff(++column.failures), position);
    if (column.failures == 1 && !std::exchange(storage_failing_, true)) {
      tracker_.Report(At("loading failed, and is being tried again", failure));
    }
    return;
  }
  storage_failing_ = false;
  if (!failure.ok()) {
    column.failure = failure;
    Conclude(position, State::kFailed);
    if (!absl::IsNotFound(failure)) tracker_.Report(failure);
    return;
  }
  std::optional<LoadedColumn>& loaded = arrival->column;
  if (!loaded) {
    column.state = State::kLoading;
    loads_.emplace(position,
                   Load{Generate(position, std::move(arrival->claim)), std::move(notice), true});
    return;
  }
  TrackedObject& object = tracker_.AddColumn(position, std::move(arrival->claim), std::move(notice),
                                             *std::move(loaded));
  Conclude(position, State::kLive);
  tracker_.Enter(object);
}

void ColumnLoader::TakeArrivals() {
  std::vector<std::pair<double, ColumnPos>> ready;
  std::vector<ColumnPos> waiting;
  for (const auto* loads : {&loads_, &waits_}) {
    for (const auto& [position, load] : *loads) {
      if (load.arrival.ready()) {
        ready.emplace_back(columns_.at(position).distance, position);
      } else if (loads == &loads_ && !load.generates && load.notice->waiting()) {
        waiting.push_back(position);
      }
    }
  }
  for (const ColumnPos position : waiting) {
    waits_.insert(loads_.extract(position));
    Conclude(position, State::kWaiting);
  }
  std::ranges::sort(ready);
  const Clock::time_point until = Clock::now() + kArrivalTimePerTick;
  for (const auto& [distance, position] : ready) {
    Load done = std::move((loads_.contains(position) ? loads_ : waits_).extract(position).mapped());
    Arrive(position, done.arrival.Get(), std::move(done.notice));
    if (Clock::now() > until) break;
  }
}

std::vector<ColumnPos> ColumnLoader::ClaimedOrAwaited() {
  std::vector<ColumnPos> positions;
  for (const TrackedObject* each : tracker_.objects().All()) {
    if (each->is_column()) positions.push_back(each->address.column);
  }
  for (const auto* loads : {&loads_, &waits_}) {
    for (const auto& [position, load] : *loads) positions.push_back(position);
  }
  return positions;
}

void ColumnLoader::Unload(Duration now) {
  now_ = now;
  const size_t share = std::clamp(idle_.size() / 32, kMinUnloadsPerTick, kMaxUnloadsPerTick);
  for (size_t i = 0; i < kUrgentUnloadsPerTick && !idle_.empty(); ++i) {
    const auto [leave_at, position] = *idle_.begin();
    const size_t wanted = std::min(loads_.size() + queue_.size(), kMaxLoads);
    if ((leave_at > now || (i >= share && !closed_)) && HasRoomFor(wanted)) break;
    idle_.erase(idle_.begin());
    columns_.erase(position);
    tracker_.Unload(*tracker_.objects().Find(position));
  }
}

bool ColumnLoader::HasRoomFor(size_t columns) const {
  const TrackedObjects& objects = tracker_.objects();
  const size_t count = objects.column_count();
  columns += replicas_.wanted().size();
  if (count == 0 && columns <= 1) return true;
  const size_t each = count == 0 ? kTypicalColumnBytes : objects.bytes() / count;
  return objects.bytes() + columns * each <= tracker_.options().memory_budget;
}

void ColumnLoader::NoteStarved(bool starved) {
  starved_ = starved;
  const auto leaving = [](const TrackedObject* each) { return !each->live && !each->refused; };
  const bool stuck = starved && loads_.empty() && idle_.empty() &&
                     std::ranges::none_of(tracker_.objects().All(), leaving);
  if (!std::exchange(stuck_, stuck) && stuck) {
    tracker_.Report(*OutcomeOf(queue_.begin()->second));
  }
}

void ColumnLoader::Requeue(ColumnPos position, State from) {
  const auto entry = columns_.find(position);
  if (entry == columns_.end() || entry->second.state != from) return;
  entry->second.state = State::kQueued;
  queue_.emplace(entry->second.distance, position);
}

void ColumnLoader::Start(ColumnPos position) {
  if (tracker_.options().may_claim && !tracker_.options().may_claim(position))
    return Conclude(position, State::kReplica);
  columns_.at(position).state = State::kLoading;
  const auto notice = std::make_shared<ClaimNotice>();
  ClaimOptions options = notice->Options(ClaimMode::kWait, tracker_.objects().any_notice());
  const auto take_apart = [&schema = tracker_.schema()](
                              Claim claim, StoredObject object) -> absl::StatusOr<Arrival> {
    if (absl::IsNotFound(object.status)) return Arrival{std::move(claim), std::nullopt};
    WK_ASSIGN_OR_RETURN(LoadedColumn column, LoadedColumn::Of(schema, std::move(object)));
    return Arrival{std::move(claim), std::move(column)};
  };
  loads_.emplace(position, Load{lease_.Want<Arrival>(tracker_.AddressOf(position),
                                                     std::move(options), take_apart),
                                notice});
}

void ColumnLoader::StartLoads() {
  while (!retries_.empty() && retries_.begin()->first <= Clock::now()) {
    Requeue(retries_.extract(retries_.begin()).mapped(), State::kRetrying);
  }
  std::erase_if(handing_over_, [this](ColumnPos position) {
    const bool released = tracker_.objects().Find(position) == nullptr;
    if (released) Requeue(position, State::kHandingOver);
    return released;
  });
  for (size_t started = 0;
       started < kMaxStartsPerTick && loads_.size() < kMaxLoads && !queue_.empty(); ++started) {
    const ColumnPos position = queue_.begin()->second;
    TrackedObject* pending = tracker_.objects().Find(position);
    if (pending == nullptr && !columns_.at(position).visit && !HasRoomFor(loads_.size() + 1)) {
      return NoteStarved(true);
    }
    queue_.erase(queue_.begin());
    if (pending != nullptr) {
      Conclude(position, State::kLive);
      tracker_.Enter(*pending);
    } else {
      Start(position);
    }
  }
  NoteStarved(false);
}

std::optional<absl::Status> ColumnLoader::OutcomeOf(ColumnPos position) const {
  const auto entry = columns_.find(position);
  const auto place = [&] { return tracker_.AddressOf(position).ToString(); };
  if (entry == columns_.end())
    return FailedPrecondition("{}: is not held, so it is not loaded", place());
  const Column& column = entry->second;
  if (column.state == State::kLive || column.state == State::kFailed) return column.failure;
  if (column.state == State::kReplica) return replicas_.OutcomeOf(position);
  if (column.state != State::kQueued || !stuck_) return std::nullopt;
  return Exhausted(
      "{}: is not loaded, since the columns that are held fill the memory budget of {} MiB",
      place(), tracker_.options().memory_budget >> 20);
}

}  // namespace worldkeep
