// Takes unsaved changes back, in the live world, together with the other side of each transfer that
// they were part of. So what cannot be saved is not live either, and duplicates nothing. No batch
// may be being written meanwhile. To the game's systems, what this adds is loaded, and what it
// removes is unloaded.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "world/objects/object_tracker.h"
#include "world/objects/value_check.h"

namespace worldkeep {

class Undo {
 public:
  explicit Undo(ObjectTracker& tracker, ValueCheck check = ValueCheck())
      : tracker_(tracker), check_(std::move(check)) {}

  // Undoes the change to each value that would be refused, in these units and all that are linked
  // with them. Returns a message for each.
  std::vector<absl::Status> RefusedValues(const std::vector<UnitId>& units);
  // Undoes what these have exchanged with others.
  void TransfersOf(const std::vector<UnitId>& units);
  // Forgets these letters, and undoes what they have caused or were sent for.
  void Letters(const std::vector<UnitId>& letters, const absl::Status& why);

  // The others that dropping an object would change.
  std::map<Address, TrackedObject*> AffectedBy(const TrackedObject& object);
  // Drops it with all that is unsaved in it.
  void Drop(TrackedObject& object, const absl::Status& why);

 private:
  struct Reason {
    absl::Status why;
    const TrackedObject* dropped = nullptr;
  };

  std::vector<Touch> TouchesOfAll(const TrackedObject& object);
  // Null if the unit has no earlier state.
  const detail::AnyHolder* Before(const SaveUnit& unit);
  void FindRefused(const SaveUnit& unit, std::map<Touch, absl::Status>& refused);
  std::string Describe(const SaveUnit& unit, const Touch& at);

  void Run(const std::set<Touch>& touches, const Reason& reason);
  void InUnit(SaveUnit& unit, const std::vector<Touch>& touches, const Reason& reason);
  void InTerrain(SaveUnit& terrain, const std::vector<Touch>& touches);
  void ResetEntity(SaveUnit& entity, const Reason& reason);
  void ResetComponent(SaveUnit& unit, const Touch& at);

  ObjectTracker& tracker_;
  ValueCheck check_;
  std::map<UnitId, SharedHolder> stored_terrain_;  // unpacked as it is needed
};

}  // namespace worldkeep
