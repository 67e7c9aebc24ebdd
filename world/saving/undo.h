// Takes unsaved changes back, in the live world, together with the other side of each transfer that
// they were part of. So what cannot be saved is not live either, and duplicates nothing. No cut may
// be being written meanwhile. To the game's systems, what this adds is loaded, and what it removes
// is unloaded.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "world/objects/object_tracker.h"
#include "world/objects/value_check.h"

namespace worldkeep {

class Undo {
 public:
  Undo(ObjectTracker& keeper, ValueCheck check) : keeper_(keeper), check_(std::move(check)) {}

  // Undoes the change to each value that would be refused, in these pieces and all that are linked
  // with them. Returns a message for each.
  std::vector<absl::Status> RefusedValues(const std::vector<PieceId>& pieces);
  // Undoes what these have exchanged with others.
  void TransfersOf(const std::vector<PieceId>& pieces);
  // Forgets these letters, and undoes what they have caused or were sent for.
  void Letters(const std::vector<PieceId>& letters, const absl::Status& why);

  // The others that dropping a resident would change.
  std::vector<TrackedObject*> AffectedBy(const TrackedObject& resident);
  // Drops it with all that is unsaved in it.
  void Drop(TrackedObject& resident, const absl::Status& why);

 private:
  struct Reason {
    absl::Status why;
    const TrackedObject* dropped = nullptr;
  };

  std::vector<Touch> TouchesOfAll(const TrackedObject& resident);
  // Null if the piece has no earlier state.
  const detail::AnyHolder* Before(const SaveUnit& piece);
  void FindRefused(const SaveUnit& piece, std::map<Touch, absl::Status>& refused);
  std::string Describe(const SaveUnit& piece, const Touch& at);

  void Run(const std::set<Touch>& touches, const Reason& reason);
  void InPiece(SaveUnit& piece, const std::vector<Touch>& touches, const Reason& reason);
  void InTerrain(SaveUnit& terrain, const std::vector<Touch>& touches);
  void ResetEntity(SaveUnit& entity, const Reason& reason);
  void ResetComponent(SaveUnit& piece, const Touch& at);

  ObjectTracker& keeper_;
  ValueCheck check_;
  std::map<PieceId, SharedHolder> stored_terrain_;  // unpacked as it is needed
};

}  // namespace worldkeep
