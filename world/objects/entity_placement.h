// Which column each entity is saved with: its host. That is the column it stands in, once this
// server has loaded that. Until then the entity is unplaced, and is saved with its last column or,
// if it is new, with the nearest, so that no save batch ever lacks it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "world/objects/tracked_objects.h"
#include "worldkeep/chunks/entity_store.h"

namespace worldkeep {

class EntityPlacement {
 public:
  EntityPlacement(const Schema& schema, EntityStore& entities, TrackedObjects& objects,
                  SaveUnits& units, ProblemSink report);

  // Where an entity or a player stands. None without a Transform within the world.
  std::optional<ColumnPos> ColumnUnder(detail::AnyRef entity) const;

  // `host` may be null. It marks nothing as changed.
  void Attach(SaveUnit& entity, TrackedObject* host);
  // For an entity that leaves the store.
  void ForgetUnplaced(SaveUnit& entity);
  // Gives it another host if it has crossed into another column.
  void Place(SaveUnit& entity);
  // After the calls of Place: places those whose column has arrived, and reports those in no
  // column.
  void Finish();
  void ColumnArrived(ColumnPos position) { arrived_.push_back(position); }

  // The columns that unplaced entities have walked into since the last call.
  std::vector<ColumnPos> TakeWanted() { return std::exchange(wanted_, {}); }
  // Says that such a column is another server's.
  void NoteForeign(ColumnPos position);
  // Whether NoteForeign has applied to any entity since the last TakeDeparting.
  bool has_departing() const { return has_departing_; }
  std::vector<UnitId> TakeDeparting();

  // Fails if an entity has no host because no column at all is loaded.
  absl::Status CheckAllHosted() const;

 private:
  struct Unplaced {
    std::set<UnitId> ids;
    bool foreign = false;
  };

  const Schema::BuiltIns& types_;
  EntityStore& entities_;
  TrackedObjects& objects_;
  SaveUnits& units_;
  ProblemSink report_;

  uint64_t next_rank_ = 0;
  std::map<ColumnPos, Unplaced> unplaced_;
  std::set<UnitId> hostless_;  // among the unplaced
  std::vector<ColumnPos> arrived_;
  std::vector<ColumnPos> wanted_;
  bool has_departing_ = false;
  std::vector<Ref<EntityStore>> in_no_column_;  // found since Finish
};

}  // namespace worldkeep
