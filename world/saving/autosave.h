// Decides when a World is saved and what each cut takes, and takes in what has been delivered. One
// cut is written at a time. That of an autosave has every change so far, so nothing waits longer
// than an interval and two cuts. Those between have only what cannot wait: what leaves this server,
// with all else that has changed in the columns that it leaves.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "world/loading/column_loader.h"
#include "world/saving/batch_writer.h"
#include "world/saving/refusals.h"

namespace worldkeep {

class Autosave {
 public:
  Autosave(LeaseClient& lease, RecordStore& records, ObjectTracker& keeper, ColumnLoader& columns,
           Departures& departures, const WorldOptions& options, Executor& world);

  // These two are called between ticks: the first to deal with a cut that has been written, and the
  // second to take the next if it is due.
  void Finish();
  void Begin();

  // Gives up a resident whose claim is lost. Returns false, and does nothing, while a cut is being
  // written.
  bool Lose(const Address& address, const absl::Status& why);

  // Makes an autosave due.
  void Request(DonePromise promise) { requested_.push_back(std::move(promise)); }
  // Makes a cut of what has been unloaded due.
  void Hurry() { hurry_ = true; }
  // Entities may have been delivered to the column. Those that are only suspected are read last.
  void NoteDelivery(ColumnPos position, bool certain);
  // For a column that has been loaded or taken up again.
  void NoteEntered() { unread_due_ = !unread_.empty(); }

  // From now on each cut is due at once, nothing is taken in, and what is refused is discarded.
  void BeginClosing();
  void GiveUp() { give_up_.request_stop(); }

  bool busy() const { return writing_.has_value() || !requested_.empty(); }
  absl::Status TakeLoss() { return refusals_.TakeLoss(); }
  Duration pause() const { return pause_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<TrackedObject*> TakeUnread();
  // What has changed in the columns of these, and in all that have been unloaded.
  void AddSurroundings(const std::vector<PieceId>& departed, std::vector<SaveUnit*>& pieces);
  void Write(std::vector<SaveUnit*> pieces, const std::vector<TrackedObject*>& unread);
  void TakeIn(SaveBatch& cut);
  void Complete();

  ObjectTracker& keeper_;
  ColumnLoader& columns_;
  Departures& departures_;
  const WorldOptions& options_;
  Refusals refusals_;
  std::stop_source give_up_;
  CutStorage storage_;

  Duration last_autosave_{};
  Duration last_cut_{};
  Clock::time_point next_quick_cut_;
  Duration pause_{};
  bool hurry_ = false;
  bool columns_wait_ = false;
  bool closing_ = false;
  std::map<ColumnPos, bool> unread_;  // with whether it is certain
  bool unread_due_ = false;

  std::vector<DonePromise> requested_;
  // These three are of the cut that is being written, and of those that it is a retry of.
  std::vector<DonePromise> promised_;
  absl::Status failure_;
  int retries_ = 0;
  std::optional<Future<SaveBatch>> writing_;
  ThreadPool writer_{1};
};

}  // namespace worldkeep
