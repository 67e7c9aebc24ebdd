// Which resident each entity is saved with: its home. That is the column it stands in, once that
// one is loaded. Until then the entity is a stray, saved with its last column or, if it is new,
// with the nearest, so that no cut ever lacks it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "worldkeep/chunks/entity_store.h"
#include "worldkeep/chunks/internal/world/residents.h"

namespace worldkeep {

class EntityHomes {
 public:
  EntityHomes(const Schema& schema, EntityStore& entities, Residents& residents,
              ProblemSink report);

  // Null if it has none.
  Resident* HomeOf(Ref<EntityStore> ref) const;

  // These two mark nothing as changed.
  void Attach(Ref<EntityStore> ref, Resident& home);
  void Forget(Ref<EntityStore> ref);

  // The entity is leaving the store for good, or to be added again as a holder.
  void Removed(Ref<EntityStore> ref);
  // Marks the homes of these dirty, and moves those that have crossed into another column.
  void Update(const std::vector<detail::AnyRef>& changed);
  // The next update tries the strays again.
  void ColumnArrived() { column_arrived_ = true; }
  // All that has happened so far is in a cut.
  void CutTaken() { removed_from_.clear(); }

  // The columns that strays have walked into since the last call.
  std::vector<ColumnPos> TakeWanted() { return std::exchange(wanted_, {}); }
  // Fails if an entity has no home because no column at all is loaded.
  absl::Status CheckAllHoused() const;

 private:
  struct Home {
    Resident* resident = nullptr;
    uint64_t rank = 0;
    std::optional<ColumnPos> strayed_into;
    bool reported = false;
  };

  Home& EntryOf(Ref<EntityStore> ref);
  void Settle(Ref<EntityStore> ref);
  void Move(Ref<EntityStore> ref, Resident& to);

  const Schema::BuiltIns& types_;
  EntityStore& entities_;
  Residents& residents_;
  ProblemSink report_;
  uint32_t change_target_id_;

  std::vector<Home> homes_;  // by slot
  uint64_t next_rank_ = 0;
  std::set<Ref<EntityStore>> strays_;
  bool column_arrived_ = false;
  std::vector<ColumnPos> wanted_;
  std::map<Uuid, ColumnPos> removed_from_;
  std::vector<Ref<EntityStore>> placeless_;  // found by this update
};

}  // namespace worldkeep
