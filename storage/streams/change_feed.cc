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

absl::StatusOr<std::shared_ptr<const UniverseState>> ChangeFeed::Reader::Open(
    const std::string& world, Revision as_of) {
  WK_RETURN_IF_ERROR(CheckName("world", world));
  WK_ASSIGN_OR_RETURN(auto moment, AsOf(feed_.moment(), as_of, {OwnerName(true, world)}));
  if (!name_.empty()) return moment;
  WK_ASSIGN_OR_RETURN(const Owner* owner, moment->FindOwner(true, world));
  name_ = world;
  as_of_ = as_of;
  const MutexLock lock(feed_.readers_mutex_);
  world_ = owner->id;
  return moment;
}

void ChangeFeed::Reader::Follow(Interest interest) {
  if (as_of_ != Revision()) return;
  const MutexLock lock(feed_.readers_mutex_);
  interest_.swap(interest);
}

absl::StatusOr<ChangeFeed::News> ChangeFeed::Reader::Take() {
  MutexLock lock(feed_.readers_mutex_);
  News news = std::exchange(news_, {});
  news.moment = feed_.moment();
  taken_ = news.moment->universe.revision.number;
  lock.Unlock();
  WK_ASSIGN_OR_RETURN(news.moment, AsOf(news.moment, as_of_, {OwnerName(true, name_)}));
  const Owner* owner = news.moment->catalog->Find(true, name_);
  if (owner == nullptr || owner->id != world_)
    return FailedPrecondition("world \"{}\" has been deleted or renamed", name_);
  return news;
}

std::shared_ptr<const UniverseState> ChangeFeed::moment() const {
  const MutexLock lock(moment_mutex_);
  return moment_;
}

void ChangeFeed::Publish(std::shared_ptr<const UniverseState> moment,
                         const std::vector<ChangedColumn>& changed) {
  const MutexLock lock(readers_mutex_);
  {
    const MutexLock moment_lock(moment_mutex_);
    moment_.swap(moment);
  }
  for (Reader* reader : readers_) {
    reader->feed_.readers_mutex_.AssertHeld();
    News& news = reader->news_;
    if (news.overflowed || !reader->interest_) continue;
    const bool had_none = news.changed.empty();
    for (const auto& [world, position] : changed) {
      if (world == reader->world_ && reader->interest_(position)) news.changed.insert(position);
    }
    if (had_none && !news.changed.empty()) reader->wake_();
    if (news.changed.size() > kMaxStreamColumns) news = {.moment = nullptr, .overflowed = true};
  }
}

void ChangeFeed::Nudge() {
  const MutexLock lock(readers_mutex_);
  const uint64_t now = moment()->universe.revision.number;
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
