// One view stream: what its reader has, and what it is to be sent next. It never waits.
//
// It works in rounds. A round takes the current state, brings each held column that has changed up
// to that, adds a few new ones, and ends with a mark. What to send follows from comparing a head
// with the revision that the reader has, so catching up and resuming need no journal.
#pragma once

#include <deque>
#include <unordered_map>

#include "storage/streams/change_feed.h"
#include "util/mutex.h"

namespace worldkeep {

class ViewCursor {
 public:
  // `wake` is as for ChangeFeed::Reader.
  ViewCursor(ChangeFeed& feed, const std::function<void()>& wake)
      : wake_(wake), reader_(feed, wake) {}

  // Any thread.
  void Move(ViewRequest request);

  // One thread at a time. None until the next wake.
  absl::StatusOr<std::optional<ViewBatch>> Next();
  // A column of the last batch did not reach the reader after all.
  void NoteFailed(ColumnPos position) { held_.at(position).state = Held::State::kFailed; }
  size_t columns() const { return wanted_->size(); }

 private:
  struct Held {
    enum class State : uint8_t { kPresent, kAbsent, kFailed, kUnknown };

    State state = State::kUnknown;
    uint64_t revision = 0;
    Heights heights{};
    bool followed = false;  // it has been kept up to date since `revision`
  };

  struct Want {
    Heights heights;
    int32_t distance;  // squared, from the nearest centre
  };
  using Wanted = std::unordered_map<ColumnPos, Want, ColumnPosHash>;

  absl::Status TakeUp(const ViewRequest& request, ViewBatch& batch);
  absl::StatusOr<bool> BeginRound(ViewBatch& batch);
  // Returns about how many bytes that added.
  size_t Send(ColumnPos position, Held& held, ViewBatch& batch);
  void AddBothVersions(uint64_t held_revision, ColumnUpdate& update) const;

  std::function<void()> wake_;

  Mutex mutex_;
  std::optional<ViewRequest> request_ ABSL_GUARDED_BY(mutex_);

  std::string world_;
  Revision as_of_;
  bool kept_payloads_ = false;
  bool cells_ = false;
  std::shared_ptr<const Wanted> wanted_ = std::make_shared<Wanted>();
  std::unordered_map<ColumnPos, Held, ColumnPosHash> held_;
  std::set<ColumnPos> to_retry_;  // had a transient fault
  std::deque<ColumnPos> to_load_;
  std::deque<ColumnPos> to_check_;  // in this round
  SharedState state_;               // of this round; null between rounds
  ViewMark mark_;
  uint64_t last_mark_ = 0;
  ChangeFeed::Reader reader_;
};

}  // namespace worldkeep
