// Takes out of a World what goes to another server or world. That happens only as a cut is taken,
// so while storage does not answer, all stays here and goes on ticking.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "world/objects/object_tracker.h"

namespace worldkeep {

class Departures {
 public:
  Departures(ObjectTracker& keeper, const WorldOptions& options) : keeper_(keeper), options_(options) {}

  // As World::MoveEntity.
  Future<Done> Move(Ref<EntityStore> ref, std::string world, const Transform& to);

  bool due() const { return !moves_.empty() || keeper_.homes().has_leavers(); }
  // Returns those that have left; each has an errand. Those that have bounced go only `again`.
  std::vector<PieceId> Take(bool again);
  // Brings back one whose commit has failed.
  void Return(SaveUnit& piece, const absl::Status& why);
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
  // The piece first, and then those of its descendants that are saved.
  std::vector<SaveUnit*> FamilyOf(SaveUnit& piece, const Children& children);
  // As it is to arrive in another world, `by` away from here.
  SharedHolder Moved(const SaveUnit& piece, const PendingMove& move, std::optional<Vector3> by) const;
  void Depart(const std::vector<SaveUnit*>& family, const Address& column, const PendingMove* move,
              std::vector<PieceId>& departed);

  ObjectTracker& keeper_;
  const WorldOptions& options_;
  std::vector<PendingMove> moves_;
};

}  // namespace worldkeep
