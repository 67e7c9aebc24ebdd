#include "storage/view_cursor.h"

#include <algorithm>

#include "records/record_documents.h"
#include "storage/history/past.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// Of changes, and again of new columns, in one batch.
constexpr size_t kBatchBytes = size_t{256} << 10;
// What looking at a column counts for, so that a batch is also bounded in time.
constexpr size_t kLookBytes = 512;
// Where columns are unpacked for sending, so many bytes of that count for one.
constexpr size_t kUnpackedPerByte = 128;

}  // namespace

void ViewCursor::Move(ViewRequest request) {
  {
    const MutexLock lock(mutex_);
    if (request_ && request_->have.size() <= kMaxStreamColumns) {
      request.have.insert(request.have.end(), request_->have.begin(), request_->have.end());
    }
    request_ = std::move(request);
  }
  wake_();
}

absl::Status ViewCursor::TakeUp(const ViewRequest& request, ViewBatch& batch) {
  if (world_.empty()) {
    world_ = request.world;
    kept_payloads_ = request.kept_payloads;
    as_of_ = request.as_of;
    cells_ = request.cells && as_of_ == Revision();
  }
  WK_ASSIGN_OR_RETURN(const auto now, reader_.Open(world_, as_of_));
  WK_RETURN_IF_ERROR(CheckViews(request.views));

  auto wanted = std::make_shared<Wanted>();
  for (const auto& [centre, radius, heights] : request.views) {
    Area::Around(centre, radius).ForEach([&, from = centre, range = heights](ColumnPos position) {
      const auto distance = static_cast<int32_t>(SquareDistance(position, from));
      Want& want = wanted->emplace(position, Want{range, distance}).first->second;
      want = {{std::min(want.heights.min, range.min), std::max(want.heights.max, range.max)},
              std::min(want.distance, distance)};
    });
  }
  if (std::max(wanted->size(), request.have.size()) > kMaxStreamColumns) {
    return Invalid("the stream is beyond the limit of {} columns", kMaxStreamColumns);
  }
  wanted_ = wanted;
  reader_.Follow([wanted](ColumnPos position) { return wanted->contains(position); });

  for (const auto& [position, revision, heights] : request.have) {
    const bool ours = revision.epoch == now->universe.revision.epoch &&
                      revision.number <= now->universe.revision.number;
    const Held::State state = ours                     ? Held::State::kPresent
                              : revision == Revision() ? Held::State::kAbsent
                                                       : Held::State::kUnknown;
    if (held_.emplace(position, Held{state, revision.number, heights}).second)
      to_check_.push_back(position);
  }
  std::erase_if(held_, [&](const auto& each) {
    const bool leaves = !wanted->contains(each.first);
    if (leaves) batch.unloaded.push_back(each.first);
    return leaves;
  });
  to_load_.clear();
  for (const auto& [position, want] : *wanted) {
    const auto held = held_.find(position);
    if (held == held_.end() || held->second.heights != want.heights) to_load_.push_back(position);
  }
  std::ranges::sort(to_load_, {},
                    [&](ColumnPos each) { return std::pair(wanted->at(each).distance, each); });
  mark_.request = request.number;
  return absl::OkStatus();
}

absl::StatusOr<bool> ViewCursor::BeginRound(ViewBatch& batch) {
  MutexLock lock(mutex_);
  const std::optional<ViewRequest> request = std::exchange(request_, std::nullopt);
  lock.Unlock();
  if (request) WK_RETURN_IF_ERROR(TakeUp(*request, batch));
  if (world_.empty()) return false;

  WK_ASSIGN_OR_RETURN(ChangeFeed::Update latest, reader_.Take());
  if (!request && to_load_.empty() && latest.state->universe.revision == mark_.revision)
    return false;
  latest.changed.merge(to_retry_);
  to_retry_.clear();
  to_check_.insert(to_check_.end(), latest.changed.begin(), latest.changed.end());
  if (latest.overflowed) {
    for (const auto& [position, held] : held_) to_check_.push_back(position);
  }
  state_ = std::move(latest.state);
  last_mark_ = std::exchange(mark_.revision, state_->universe.revision).number;
  return true;
}

// The earlier one comes from history, so that a stream keeps no old data alive.
void ViewCursor::AddBothVersions(uint64_t held_revision, ColumnUpdate& update) const {
  const auto then = AsOf(state_, {mark_.revision.epoch, held_revision}, reader_.world());
  if (!then.ok()) return;
  UniverseState past = **then;
  past.view.reset();  // the reader has what was stored, even at a restore point
  const auto in_heights = [&update](RecordId id, uint64_t) {
    return !id.in_section() || update.heights.Contains(id.section);
  };
  StoredObject before = past.Read(update.object.address, in_heights);
  StoredObject after = state_->Read(update.object.address, in_heights);
  if (!before.status.ok() || !after.status.ok()) return;
  update.before = std::move(before.records);
  update.after = std::move(after.records);
}

size_t ViewCursor::Send(ColumnPos position, Held& held, ViewBatch& batch) {
  using State = Held::State;
  const Address address = Address::Column(world_, position);
  ColumnUpdate update{{}, held.heights, held.state == State::kPresent};
  update.object = state_->Read(address, [&](RecordId id, uint64_t revision) {
    if (id.in_section() && !held.heights.Contains(id.section)) return false;
    const bool kept = update.partial && revision <= held.revision;
    if (kept) update.kept.push_back({id, {}});
    return !kept;
  });
  const bool differs = !update.object.records.empty();
  if (differs && kept_payloads_ && !update.kept.empty()) {
    StoredObject rest = state_->Read(address, [&](RecordId id, uint64_t) {
      return std::ranges::binary_search(update.kept, id, {}, &Record::id);
    });
    update.kept = std::move(rest.records);
    update.object.status = rest.status;
  }

  const absl::Status status = update.object.status;
  if (cells_ && differs && update.partial && status.ok())
    AddBothVersions(std::max(held.revision, held.followed ? last_mark_ : 0), update);
  held.followed = true;
  const State state = status.ok()                ? State::kPresent
                      : absl::IsNotFound(status) ? State::kAbsent
                                                 : State::kFailed;
  if (IsTransient(status)) to_retry_.insert(position);
  held.revision = mark_.revision.number;
  if (std::exchange(held.state, state) == state && !(status.ok() && differs)) return kLookBytes;

  update.partial = status.ok() && !update.kept.empty();
  if (!update.partial) update.kept.clear();
  size_t bytes = kLookBytes;
  for (const auto* records : {&update.object.records, &update.kept, &update.before}) {
    for (const Record& record : *records) bytes += record.payload.size();
    if (kept_payloads_) bytes += UnpackedBytesOf(*records) / kUnpackedPerByte;
  }
  batch.columns.push_back(std::move(update));
  return bytes;
}

absl::StatusOr<std::optional<ViewBatch>> ViewCursor::Next() {
  ViewBatch batch;
  if (!state_) {
    WK_ASSIGN_OR_RETURN(const bool begun, BeginRound(batch));
    if (!begun) return std::nullopt;
  }
  // A column that has to be unpacked for sending grows many times over.
  const size_t limit = kept_payloads_ ? kBatchBytes / 8 : kBatchBytes;
  const auto read_ahead = [this](size_t step, const std::deque<ColumnPos>& queue) {
    if (step % UniverseState::kAhead != 0) return;
    state_->ReadAhead(std::min(UniverseState::kAhead, queue.size()),
                      [&](size_t i) { return Address::Column(world_, queue[i]); });
  };
  for (size_t step = 0, bytes = 0; bytes < limit && !to_check_.empty(); to_check_.pop_front()) {
    read_ahead(step++, to_check_);
    const auto held = held_.find(to_check_.front());
    if (held != held_.end()) bytes += Send(held->first, held->second, batch);
  }
  if (!to_check_.empty()) return batch;
  for (size_t step = 0, bytes = 0; bytes < limit && !to_load_.empty(); to_load_.pop_front()) {
    read_ahead(step++, to_load_);
    const ColumnPos position = to_load_.front();
    bytes += Send(position, held_[position] = {.heights = wanted_->at(position).heights}, batch);
  }
  state_.reset();
  mark_.pending = to_load_.size();
  batch.mark = mark_;
  return batch;
}

}  // namespace worldkeep
