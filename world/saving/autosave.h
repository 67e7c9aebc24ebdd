// Decides when a World is saved and what each batch takes, and adds the entities that other servers
// have delivered. One batch is written at a time. An autosave's batch has every change so far, so
// nothing waits longer than an interval and two batches. The batches in between have only what
// cannot wait: what leaves this server, and all else that has changed in the columns that it
// leaves.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "world/saving/batch_writer.h"
#include "world/saving/refusals.h"

namespace worldkeep {

class Autosave {
 public:
  Autosave(LeaseClient& lease, RecordStore& records, ObjectTracker& tracker, ColumnLoader& columns,
           Departures& departures, Executor& world);

  // Both are called between ticks. Finish handles a batch that has been written, and Begin starts
  // the next if it is due.
  void Finish();
  void Begin();

  // Gives up an object whose claim is lost. Returns false, and does nothing, while a batch is being
  // written.
  bool Lose(const Address& address, const absl::Status& why);

  // Makes an autosave due.
  void Request(DonePromise promise) { requested_.push_back(std::move(promise)); }
  // Makes a batch of the pending objects due.
  void SaveSoon() { save_soon_ = true; }
  // Entities may have been delivered to the column. Uncertain deliveries are read last.
  void NoteDelivery(ColumnPos position, bool certain);
  // For a column that has become live.
  void NoteEntered() { unread_due_ = !unread_.empty(); }

  // From now on each batch is due at once, no delivery is read, and what is refused is discarded.
  void BeginClosing() { closing_ = true; }
  void GiveUp() { give_up_.request_stop(); }

  bool busy() const { return writing_.has_value() || !requested_.empty(); }
  // Returns false, at once, unless a batch is being written.
  bool WaitForBatch(Duration longest) const {
    if (writing_) writing_->WaitFor(longest);
    return writing_.has_value();
  }
  absl::Status TakeLoss() { return refusals_.TakeLoss(); }
  Duration pause() const { return pause_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<TrackedObject*> TakeUnread();
  // Adds the changed units of the columns that `departed` leave, and of all unloaded objects.
  void AddSurroundings(const std::vector<UnitId>& departed, std::vector<SaveUnit*>& units);
  void Write(std::vector<SaveUnit*> units, const std::vector<TrackedObject*>& unread);
  void AddArrivals(SaveBatch& batch);
  void Complete();

  ObjectTracker& tracker_;
  ColumnLoader& columns_;
  Departures& departures_;
  Refusals refusals_;
  std::stop_source give_up_;
  BatchStorage storage_;

  Duration last_autosave_{};
  Duration last_batch_{};
  Clock::time_point next_quick_batch_;
  Duration pause_{};
  bool save_soon_ = false;
  bool columns_wait_ = false;
  bool closing_ = false;
  std::map<ColumnPos, bool> unread_;  // with whether it is certain
  bool unread_due_ = false;

  std::vector<DonePromise> requested_;
  // These three are for the batch that is being written, and for those that it retries.
  std::vector<DonePromise> promised_;
  absl::Status failure_;
  int retries_ = 0;
  std::optional<Future<SaveBatch>> writing_;
  ThreadPool writer_{1};
};

}  // namespace worldkeep
