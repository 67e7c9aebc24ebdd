// Handles what a batch could not save, and lost claims. No batch may be being written meanwhile.
#pragma once

#include <map>
#include <vector>

#include "world/loading/column_loader.h"
#include "world/saving/departures.h"
#include "world/saving/save_batch.h"

namespace worldkeep {

class Refusals {
 public:
  struct Result {
    absl::Status first;           // the first failure of a change that is not retried
    std::vector<UnitId> retry{};  // repaired, or refused only because of others
  };

  Refusals(ObjectTracker& tracker, Departures& departures, ColumnLoader& columns)
      : tracker_(tracker), departures_(departures), columns_(columns) {}

  // Takes a batch that has been recorded. With `last_try`, only what has been undone is retried.
  // With `closing`, what is refused is discarded.
  Result Handle(const SaveBatch& batch, bool last_try, bool closing);
  // Gives up an object whose claim is lost. Fails if that has cost any change.
  absl::Status Lose(const Address& address, const absl::Status& why);

  // The first unsaved change that was given up since the last call.
  absl::Status TakeLoss() { return std::exchange(first_loss_, {}); }

 private:
  // Changes that had to be saved together.
  struct FailedGroup {
    absl::Status cause;
    std::vector<UnitId> units{};
    std::vector<Address> objects{};
    bool held_back = false;
    bool departed = false;
  };

  std::map<size_t, FailedGroup> FailedGroups(const SaveBatch& batch);
  // Returns whether the group can be tried again.
  bool Repair(const FailedGroup& group, const SaveBatch& batch, bool last_try, Result& result);
  absl::Status Refuse(const FailedGroup& group, bool closing);
  void Drop(const Address& address, const absl::Status& why);
  Refusal::Object ObjectOf(const TrackedObject& object);
  std::vector<UnitId> OfKind(const std::vector<UnitId>& units, SaveUnit::Kind kind);

  ObjectTracker& tracker_;
  Departures& departures_;
  ColumnLoader& columns_;
  absl::Status first_loss_;
};

}  // namespace worldkeep
