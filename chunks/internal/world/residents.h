// The ledger of a World: each column and player that it has claimed, and what of it is unsaved.
// Like all in this folder that does not say otherwise, it is used on the world's thread.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "worldkeep/chunks/internal/world/claim_notice.h"
#include "worldkeep/chunks/world_options.h"
#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

struct Resident {
  Address address;
  Claim claim{};
  std::shared_ptr<ClaimNotice> notice{};  // null if it has no claim
  Revision revision{};                    // what its next write names as read
  size_t bytes = 0;

  bool live = false;  // it is in the stores
  // What it was when it left them, until that is saved.
  std::shared_ptr<const SavedHolder> parked{};

  bool dirty = false;    // since the last cut
  bool touched = false;  // a column whose cells or block entities have ever changed here
  bool saving = false;   // in the cut that is being written
  bool refused = false;  // the last time it was written
  // Those that must be saved in one commit with it. Both sides list each other, and are dirty.
  std::set<Resident*> joined{};

  bool takes_entities = false;  // a column whose list of entities can be read
  // Those saved with a column, in their stored order. Of a player, itself.
  std::map<uint64_t, Ref<EntityStore>> entities{};

  bool is_player() const { return address.kind == ObjectKind::kPlayer; }
};

class Residents {
 public:
  // Null if there is none. A pointer is valid until that resident is erased.
  Resident* Find(ColumnPos position);
  Resident* Find(Uuid player);
  Resident* Find(const Address& address);
  // The nearest live column that takes entities.
  Resident* NearestHost(ColumnPos position);

  Resident& Add(const Address& address, Revision revision, Claim claim = {},
                std::shared_ptr<ClaimNotice> notice = {});
  void Resize(Resident& resident, size_t bytes);
  // These release the claim. The second does so only if it has left the stores and is saved.
  void Erase(Resident& resident);
  void EraseIfDone(Resident& resident);

  static void Join(Resident& a, Resident& b);
  // It and all that are joined to it, directly or not.
  static std::vector<Resident*> GroupOf(Resident& resident);

  std::vector<Resident*> All();
  const std::map<Uuid, Resident>& players() const { return players_; }
  size_t column_count() const { return columns_.size(); }
  size_t bytes() const { return bytes_; }
  // Set from any thread when a resident may have a notice.
  std::atomic<bool>& any_notice() { return any_notice_; }

 private:
  std::map<ColumnPos, Resident> columns_;
  std::map<Uuid, Resident> players_;
  size_t bytes_ = 0;
  std::atomic<bool> any_notice_ = false;
};

// About what a column takes in memory once it is in the stores. It is too slow for the world's
// thread.
size_t EstimateBytes(const Holder<ChunkStore>& column);

}  // namespace worldkeep
