// Moves residents into the stores and out again, and carries what changes there over to the ledger.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "worldkeep/chunks/chunk_store.h"
#include "worldkeep/chunks/internal/world/entity_homes.h"

namespace worldkeep {

class Keeper {
 public:
  Keeper(const Schema& schema, Heights heights, std::string group, ProblemSink report);

  const Schema::BuiltIns& types() const { return types_; }
  EntityStore& entities() { return entities_; }
  ChunkStore& chunks() { return chunks_; }
  Residents& residents() { return residents_; }
  EntityHomes& homes() { return homes_; }
  ChunkStore::CopyMap& copies() { return chunks_.copies_; }

  // These and Unload need both stores unlocked. The game's systems hear of a column's parts only
  // once all of them are in.
  void Enter(Resident& column, Holder<ChunkStore> holder);
  Ref<EntityStore> Enter(Resident& player, Holder<EntityStore> holder);

  // Parks the resident if it has unsaved changes, and otherwise erases it.
  void Unload(Resident& resident);
  // Erases them with their changes.
  void Discard(const std::vector<Resident*>& group);

  // Brings the ledger up to date.
  void Sync();
  std::shared_ptr<const SavedHolder> Snapshot(const Resident& resident) const;

  // Each is an entity of either store. One that is still to be added is joined at the next Sync.
  absl::Status Join(detail::AnyRef a, detail::AnyRef b);

  // Whether a resident has been parked since the last call of each.
  bool TakeColumnParked() { return std::exchange(column_parked_, false); }
  bool TakePlayerParked() { return std::exchange(player_parked_, false); }

 private:
  using Party = std::variant<Address, Ref<EntityStore>>;

  absl::StatusOr<Party> PartyOf(detail::AnyRef ref);
  Resident* ResidentOf(const Party& party);
  void AdoptPlayer(Ref<EntityStore> ref);
  void Removing(Ref<EntityStore> ref);
  void Leave(Resident& resident, bool park);

  const Schema::BuiltIns& types_;
  std::string group_;
  ProblemSink report_;
  EntityStore entities_;
  ChunkStore chunks_;
  Residents residents_;
  EntityHomes homes_;
  std::vector<std::pair<Party, Party>> transfers_;
  bool column_parked_ = false;
  bool player_parked_ = false;
};

}  // namespace worldkeep
