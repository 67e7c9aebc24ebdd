// Deals with what a cut could not save, and with claims that are lost. No cut may be being written
// meanwhile.
#pragma once

#include <functional>
#include <vector>

#include "world/saving/save_batch.h"
#include "world/saving/departures.h"

namespace worldkeep {

class Refusals {
 public:
  struct Verdict {
    absl::Status first;            // of the changes that are not going to be saved now
    std::vector<PieceId> retry{};  // these have been mended, or were only caught up in it
  };

  // `discarded` hears of each column that has to be loaded afresh.
  Refusals(ObjectTracker& keeper, Departures& departures, const WorldOptions& options,
           std::function<void(ColumnPos)> discarded)
      : keeper_(keeper),
        departures_(departures),
        options_(options),
        discarded_(std::move(discarded)) {}

  // Takes a cut that has been recorded. With `last_try`, only what has been undone is retried.
  Verdict Judge(const SaveBatch& cut, bool last_try);
  // Gives up a resident whose claim is lost. Fails if that has cost any change.
  absl::Status Lose(const Address& address, const absl::Status& why);

  // From now on what is refused is discarded.
  void BeginClosing() { closing_ = true; }
  // The first unsaved change that was given up since the last call.
  absl::Status TakeLoss() { return std::exchange(first_loss_, {}); }

 private:
  // Changes that had to be saved together.
  struct Group {
    absl::Status cause;
    std::vector<PieceId> pieces{};
    std::vector<Address> objects{};
    bool held_back = false;
    bool departed = false;
  };

  std::vector<Group> FailedGroups(const SaveBatch& cut);
  // Returns whether the group can be tried again.
  bool Mend(const Group& group, const SaveBatch& cut, bool last_try, Verdict& verdict);
  absl::Status Refuse(const Group& group);
  void Drop(const Address& address, const absl::Status& why);
  Refusal::Object ObjectOf(const TrackedObject& resident);
  std::vector<PieceId> OfKind(const std::vector<PieceId>& pieces, SaveUnit::Kind kind);

  ObjectTracker& keeper_;
  Departures& departures_;
  const WorldOptions& options_;
  std::function<void(ColumnPos)> discarded_;
  bool closing_ = false;
  absl::Status first_loss_;
};

}  // namespace worldkeep
