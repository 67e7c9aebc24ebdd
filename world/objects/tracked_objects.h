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
  SaveUnit* body = nullptr;               // the terrain, the player or the resource

  // It is in the stores. If not, it is pending: it stays until all its changes are saved.
  bool live = false;
  bool saving = false;   // it is in the batch that is being written
  bool refused = false;  // a part of it was, when it was last written

  // The rest is for columns.
  std::map<uint64_t, SaveUnit*> entities{};  // those that it hosts, by rank
  StoredColumn stored{};
  size_t bytes = 0;
  std::optional<Holder<ChunkStore>> pending_terrain{};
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
  // Null if there is none. A pointer is valid until that object is erased.
  TrackedObject* Find(ColumnPos position);
  TrackedObject* Find(Uuid player);
  TrackedObject* Find(const Address& address);
  // The nearest live column that takes entities.
  TrackedObject* NearestHost(ColumnPos position);

  TrackedObject& Add(const Address& address, Revision revision, Claim claim,
                     std::shared_ptr<ClaimNotice> notice);
  // Call it when the column's `stored` has changed.
  void Measure(TrackedObject& column);
  // This releases the claim.
  void Erase(TrackedObject& object);

  std::vector<TrackedObject*> All();
  bool empty() const { return columns_.empty() && players_.empty() && resources_.empty(); }
  const std::map<Uuid, TrackedObject>& players() const { return players_; }
  size_t column_count() const { return columns_.size(); }
  size_t bytes() const { return bytes_; }
  // Set from any thread when an object may have a notice.
  std::atomic<bool>& any_notice() { return any_notice_; }

 private:
  // Keeps them close in memory, as a save visits all.
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::map<ColumnPos, TrackedObject> columns_{&memory_};
  std::map<Uuid, TrackedObject> players_;
  std::map<std::string, TrackedObject> resources_;
  size_t bytes_ = 0;
  std::atomic<bool> any_notice_ = false;
};

}  // namespace worldkeep
