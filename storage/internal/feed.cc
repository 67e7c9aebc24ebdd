#include "worldkeep/storage/internal/feed.h"

namespace worldkeep {

Feed::Reader::Reader(Feed& feed, std::function<void()> wake) : feed_(feed), wake_(std::move(wake)) {
  const std::lock_guard lock(feed_.readers_mutex_);
  place_ = feed_.readers_.insert(feed_.readers_.end(), this);
}

Feed::Reader::~Reader() {
  const std::lock_guard lock(feed_.readers_mutex_);
  feed_.readers_.erase(place_);
}

void Feed::Reader::Follow(OwnerId world, Interest interest) {
  const std::lock_guard lock(feed_.readers_mutex_);
  world_ = world;
  interest_.swap(interest);
}

Feed::News Feed::Reader::Take() {
  const std::lock_guard lock(feed_.readers_mutex_);
  news_.moment = feed_.moment();
  taken_ = news_.moment->universe.revision.number;
  return std::exchange(news_, {});
}

std::shared_ptr<const Moment> Feed::moment() const {
  const std::lock_guard lock(moment_mutex_);
  return moment_;
}

void Feed::Publish(std::shared_ptr<const Moment> moment,
                   const std::vector<ChangedColumn>& changed) {
  const std::lock_guard lock(readers_mutex_);
  {
    const std::lock_guard moment_lock(moment_mutex_);
    moment_.swap(moment);
  }
  for (Reader* reader : readers_) {
    News& news = reader->news_;
    if (news.overflowed) continue;
    const bool had_none = news.changed.empty();
    for (const auto& [world, position] : changed) {
      if (world == reader->world_ && reader->interest_(position)) news.changed.insert(position);
    }
    if (had_none && !news.changed.empty()) reader->wake_();
    if (news.changed.size() > kMaxStreamColumns) news = {.moment = nullptr, .overflowed = true};
  }
}

void Feed::Nudge() {
  const std::lock_guard lock(readers_mutex_);
  const uint64_t now = moment()->universe.revision.number;
  for (const Reader* reader : readers_) {
    if (reader->taken_ < now && reader->interest_) reader->wake_();
  }
}

size_t Feed::readers() const {
  const std::lock_guard lock(readers_mutex_);
  return readers_.size();
}

}  // namespace worldkeep
