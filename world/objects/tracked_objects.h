// Each column, player and resource that a World has claimed.
#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <vector>

#include "world/objects/claim_notice.h"
#include "world/objects/stored_column.h"

namespace worldkeep {

struct TrackedObject {
  Address address;
  Claim claim{};
  std::shared_ptr<ClaimNotice> notice{};  // null if it has no claim
  Revision revision{};                    // what its next write names as read
  SaveUnit* body = nullptr;                  // the terrain, the player or the resource

  // It is in the stores. If not, it stays until all that concerns it is saved.
  bool live = false;
  bool saving = false;   // the cut that is being written concerns it
  bool refused = false;  // something of it was, the last time it was written

  // The rest is of a column.
  std::map<uint64_t, SaveUnit*> entities{};  // those at home here, by rank
  StoredColumn stored{};
  size_t bytes = 0;
  std::optional<Holder<ChunkStore>> parked_terrain{};
  // By y, the version of the terrain at which each last changed.
  std::map<int32_t, uint64_t> unsaved_sections{};
  uint64_t terrain_saved = 0;   // the revision that last saved it
  Duration ticks_saved{};       // the game time from which its stored ticks count
  bool touched = false;         // its cells or block entities have ever changed here
  bool takes_entities = false;  // its list of entities can be read

  bool is_column() const { return address.kind == ObjectKind::kColumn; }
  bool is_player() const { return address.kind == ObjectKind::kPlayer; }
  bool unsaved() const;
  std::vector<int32_t> UnsavedSections() const;
};

class TrackedObjects {
 public:
  // Null if there is none. A pointer is valid until that resident is erased.
  TrackedObject* Find(ColumnPos position);
  TrackedObject* Find(Uuid player);
  TrackedObject* Find(const Address& address);
  // The nearest live column that takes entities.
  TrackedObject* NearestHost(ColumnPos position);

  TrackedObject& Add(const Address& address, Revision revision, Claim claim = {},
                std::shared_ptr<ClaimNotice> notice = {});
  // Follows a change of what it has stored.
  void Measure(TrackedObject& column);
  // This releases the claim.
  void Erase(TrackedObject& resident);

  std::vector<TrackedObject*> All();
  bool empty() const { return columns_.empty() && players_.empty() && resources_.empty(); }
  const std::map<Uuid, TrackedObject>& players() const { return players_; }
  size_t column_count() const { return columns_.size(); }
  size_t bytes() const { return bytes_; }
  // Set from any thread when a resident may have a notice.
  std::atomic<bool>& any_notice() { return any_notice_; }

 private:
  std::pmr::unsynchronized_pool_resource memory_;  // keeps them together, for a save to go through
  std::pmr::map<ColumnPos, TrackedObject> columns_{&memory_};
  std::map<Uuid, TrackedObject> players_;
  std::map<std::string, TrackedObject> resources_;
  size_t bytes_ = 0;
  std::atomic<bool> any_notice_ = false;
};

}  // namespace worldkeep
