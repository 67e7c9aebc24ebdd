// One ticking stream. It keeps no cells: what started and stopped is the difference between the
// state of its last mark and the current one. It never waits, and one thread at a time uses it.
#pragma once

#include <deque>

#include "storage/streams/change_feed.h"

namespace worldkeep {

class TickingCursor {
 public:
  // `wake` is as for ChangeFeed::Reader.
  TickingCursor(ChangeFeed& feed, TickingQuery query, std::function<void()> wake)
      : query_(std::move(query)), reader_(feed, std::move(wake)) {}

  // None until the next wake.
  absl::StatusOr<std::optional<TickingUpdate>> Next();

 private:
  bool Covers(ColumnPos position) const { return !query_.area || query_.area->Contains(position); }
  absl::StatusOr<bool> BeginRound(TickingUpdate& update);
  bool Resume();
  absl::Status ListMore();
  TickingColumn Compare(ColumnPos position) const;

  const TickingQuery query_;

  SharedState marked_;  // null until the first mark
  SharedState state_;   // of this round; null between rounds
  std::deque<ColumnPos> to_check_;
  bool snapshot_ = false;
  std::optional<std::string> page_;  // of the snapshot's listing, while there is more
  ChangeFeed::Reader reader_;
};

}  // namespace worldkeep
