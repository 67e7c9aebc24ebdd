// Takes out of a World what goes to another server or world. That happens only as a batch is taken,
// so while storage does not answer, all stays here and goes on ticking.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "world/objects/object_tracker.h"

namespace worldkeep {

class Departures {
 public:
  explicit Departures(ObjectTracker& tracker) : tracker_(tracker) {}

  // As World::MoveEntity.
  Future<Done> Move(Ref<EntityStore> ref, std::string world, const Transform& to);

  bool due() const { return !moves_.empty() || tracker_.placement().has_departing(); }
  // Returns the units that have left, each with its delivery. Those that failed to leave before are
  // tried only with `again`.
  std::vector<UnitId> Take(bool again);
  // Brings back a unit whose commit has failed.
  void Return(SaveUnit& unit, const absl::Status& why);
  // Fails the moves that have not begun.
  void Cancel(const absl::Status& why);

 private:
  struct PendingMove {
    Ref<EntityStore> ref;
    Address column;
    Transform to;
    DonePromise promise;
  };
  using Children = std::multimap<Ref<EntityStore>, Ref<EntityStore>>;

  Children FindChildren();
  // The unit first, and then those of its descendants that are saved.
  std::vector<SaveUnit*> FamilyOf(SaveUnit& unit, const Children& children);
  // As it is to arrive in another world, `by` away from here.
  SharedHolder Moved(const SaveUnit& unit, const PendingMove& move,
                     std::optional<Vector3> by) const;
  void Depart(const std::vector<SaveUnit*>& family, const Address& column, const PendingMove* move,
              std::vector<UnitId>& departed);

  ObjectTracker& tracker_;
  std::vector<PendingMove> moves_;
};

}  // namespace worldkeep
