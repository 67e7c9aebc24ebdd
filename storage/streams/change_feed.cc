#include "storage/streams/change_feed.h"

#include "chunks/names.h"
#include "storage/history/past.h"
#include "util/errors.h"

namespace worldkeep {

ChangeFeed::Reader::Reader(ChangeFeed& feed, std::function<void()> wake)
    : feed_(feed), wake_(std::move(wake)) {
  const MutexLock lock(feed_.readers_mutex_);
  place_ = feed_.readers_.insert(feed_.readers_.end(), this);
}

ChangeFeed::Reader::~Reader() {
  const MutexLock lock(feed_.readers_mutex_);
  feed_.readers_.erase(place_);
}

absl::StatusOr<SharedState> ChangeFeed::Reader::Open(const std::string& world, Revision as_of) {
  WK_RETURN_IF_ERROR(CheckName("world", world));
  WK_ASSIGN_OR_RETURN(auto state, AsOf(feed_.state(), as_of, {OwnerName(true, world)}));
  if (!name_.empty()) return state;
  WK_ASSIGN_OR_RETURN(const Owner* owner, state->FindOwner(true, world));
  name_ = world;
  as_of_ = as_of;
  const MutexLock lock(feed_.readers_mutex_);
  world_ = owner->id;
  return state;
}

void ChangeFeed::Reader::Follow(Interest interest) {
  if (as_of_ != Revision()) return;
  const MutexLock lock(feed_.readers_mutex_);
  interest_.swap(interest);
}

absl::StatusOr<ChangeFeed::Update> ChangeFeed::Reader::Take() {
  MutexLock lock(feed_.readers_mutex_);
  Update update = std::exchange(update_, {});
  update.state = feed_.state();
  taken_ = update.state->universe.revision.number;
  lock.Unlock();
  WK_ASSIGN_OR_RETURN(update.state, AsOf(update.state, as_of_, {OwnerName(true, name_)}));
  const Owner* owner = update.state->catalog->Find(true, name_);
  if (owner == nullptr || owner->id != world_)
    return FailedPrecondition("world \"{}\" has been deleted or renamed", name_);
  return update;
}

SharedState ChangeFeed::state() const {
  const MutexLock lock(state_mutex_);
  return state_;
}

void ChangeFeed::Publish(SharedState state, const std::vector<ChangedColumn>& changed) {
  const MutexLock lock(readers_mutex_);
  {
    const MutexLock state_lock(state_mutex_);
    state_.swap(state);
  }
  for (Reader* reader : readers_) {
    reader->feed_.readers_mutex_.AssertHeld();
    Update& update = reader->update_;
    if (update.overflowed || !reader->interest_) continue;
    const bool had_none = update.changed.empty();
    for (const auto& [world, position] : changed) {
      if (world == reader->world_ && reader->interest_(position)) update.changed.insert(position);
    }
    if (had_none && !update.changed.empty()) reader->wake_();
    if (update.changed.size() > kMaxStreamColumns) update = {.state = nullptr, .overflowed = true};
  }
}

void ChangeFeed::NotifyProgress() {
  const MutexLock lock(readers_mutex_);
  const uint64_t now = state()->universe.revision.number;
  for (const Reader* reader : readers_) {
    reader->feed_.readers_mutex_.AssertHeld();
    if (reader->taken_ < now && reader->interest_) reader->wake_();
  }
}

size_t ChangeFeed::readers() const {
  const MutexLock lock(readers_mutex_);
  return readers_.size();
}

}  // namespace worldkeep
