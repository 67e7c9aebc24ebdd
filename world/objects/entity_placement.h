// Which column each entity is saved with: its home. That is the one it stands in, once this server
// has that. Until then the entity is a stray, saved with its last column or, if it is new, with the
// nearest, so that no cut ever lacks it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "worldkeep/chunks/entity_store.h"
#include "world/objects/tracked_objects.h"

namespace worldkeep {

class EntityPlacement {
 public:
  EntityPlacement(const Schema& schema, EntityStore& entities, TrackedObjects& residents, SaveUnits& pieces,
              ProblemSink report);

  // `home` may be null. It marks nothing as changed.
  void Attach(SaveUnit& entity, TrackedObject* home);
  // For one that leaves the store.
  void ForgetStray(SaveUnit& entity);
  // Moves it if it has crossed into another column.
  void Settle(SaveUnit& entity);
  // After settling: tries the strays of columns that have arrived, and reports what stands nowhere.
  void Finish();
  void ColumnArrived(ColumnPos position) { arrived_.push_back(position); }

  // The columns that strays have walked into since the last call.
  std::vector<ColumnPos> TakeWanted() { return std::exchange(wanted_, {}); }
  // Says that such a column is another server's.
  void NoteForeign(ColumnPos position);
  // Whether that has been said of any since the next was last called.
  bool has_leavers() const { return has_leavers_; }
  std::vector<PieceId> TakeLeavers();

  // Fails if an entity has no home because no column at all is loaded.
  absl::Status CheckAllHoused() const;

 private:
  struct Strays {
    std::set<PieceId> ids;
    bool foreign = false;
  };

  const Schema::BuiltIns& types_;
  EntityStore& entities_;
  TrackedObjects& residents_;
  SaveUnits& pieces_;
  ProblemSink report_;

  uint64_t next_rank_ = 0;
  std::map<ColumnPos, Strays> strays_;
  std::set<PieceId> homeless_;  // among those
  std::vector<ColumnPos> arrived_;
  std::vector<ColumnPos> wanted_;
  bool has_leavers_ = false;
  std::vector<Ref<EntityStore>> placeless_;  // found since Finish
};

}  // namespace worldkeep
