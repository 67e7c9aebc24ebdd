// Moves tracked objects into the stores and out again, and marks their save units as the game
// changes them (object_tracker_sync.cc). It alone uses the private calls of the two stores.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "world/objects/entity_placement.h"
#include "world/objects/tick_recorder.h"
#include "world/objects/transfers.h"
#include "worldkeep/chunks/chunk_store.h"
#include "worldkeep/chunks/world_options.h"

namespace worldkeep {

class ObjectTracker {
 public:
  // One side of a transfer: a part of a unit, or an entity that has no unit yet.
  struct Side {
    Touch part{};
    detail::AnyRef entity{};

    friend auto operator<=>(const Side&, const Side&) = default;
  };

  ObjectTracker(const Schema& schema, std::string world, Heights heights,
                const WorldOptions& options);

  const Schema& schema() const { return schema_; }
  const WorldOptions& options() const { return options_; }
  void Report(const absl::Status& problem) const { options_.on_problem(problem); }
  const Schema::BuiltIns& types() const { return schema_.types(); }
  const std::string& world() const { return world_; }
  Address AddressOf(ColumnPos position) const { return Address::Column(world_, position); }
  Address AddressOf(Uuid player) const { return Address::Player(player, options_.group); }
  EntityStore& entities() { return entities_; }
  ChunkStore& chunks() { return chunks_; }
  // It has an entity for each resource, whether that is this server's or not.
  Store<WorldResources>& resources() { return resources_; }
  TrackedObjects& objects() { return objects_; }
  SaveUnits& units() { return units_; }
  EntityPlacement& placement() { return placement_; }
  Transfers& transfers() { return transfers_; }
  TickRecorder& recorder() { return recorder_; }

  // What the rest of a World needs of the chunk store's private part.
  auto& replicas() { return chunks_.replicas_; }
  auto& forward() { return chunks_.forward_; }
  Heights heights() const { return chunks_.heights_; }
  absl::Status Apply(const CellRequest& request) { return chunks_.Apply(request); }
  void Restore(BlockPos position, const Cell& cell) { chunks_.Restore(position, cell); }

  // Runs the commands of both stores.
  void PlayBack();
  // Also starts the scheduled ticks that are due by then.
  void SetTime(Duration now);

  // Loading and unloading. These need both stores unlocked.

  // These two add an object that is not live yet. `stored` is false for a new player or resource.
  TrackedObject& AddColumn(ColumnPos position, Claim claim, std::shared_ptr<ClaimNotice> notice,
                           LoadedColumn loaded);
  TrackedObject& AddWhole(const Address& address, Revision revision, Claim claim,
                          std::shared_ptr<ClaimNotice> notice, SharedHolder holder, bool stored);
  // The game's systems hear of a column's parts only once all of them are in. A resource takes the
  // entity that stands for it.
  void Enter(TrackedObject& object, detail::AnyRef resource = {});
  // The object is then pending if anything of it is unsaved, and is otherwise erased.
  void Unload(TrackedObject& object);
  void EraseIfDone(TrackedObject& object);
  // Drops it with its changes, and with the entities that it hosts.
  void Discard(TrackedObject& object);
  // Gives a live column other terrain. Its entities stay.
  void ReplaceTerrain(TrackedObject& column, Holder<ChunkStore> terrain);

  // Adds an entity to a live column, as loaded.
  SaveUnit& AddEntity(TrackedObject& column, SharedHolder holder);
  // Puts a pending entity or player into the store, as loaded.
  void LoadUnit(SaveUnit& unit);
  // Takes live entities or players out of the store, as unloaded. Their hosts stay.
  void UnloadUnits(const std::vector<SaveUnit*>& units);

  // Its current value. Terrain comes without the entities.
  SharedHolder ValueOf(const SaveUnit& unit);
  // The same for a column's terrain, except that its unchanged sections may be blank.
  Holder<ChunkStore> ChangedTerrain(const TrackedObject& column);
  detail::AnyStore& StoreOf(const SaveUnit& unit);
  Holder<ChunkStore> CopyColumn(const TrackedObject& column);
  // The terrain, the player or the resource, and each entity that is stored or hosted there.
  std::vector<SaveUnit*> UnitsOf(const TrackedObject& object);
  // Marks the columns whose scheduled ticks were saved that long ago, or longer.
  void MarkScheduledTicks(Duration age);
  Duration now() const { return now_; }

  // Changes

  // Brings the units up to date, and links the changes of each transfer since the last call.
  // With `cause`, links all changes since then with that letter, which has caused them.
  void Sync(const SaveUnit* cause = nullptr);
  void PlayBackAndSync(const SaveUnit* cause = nullptr) {
    PlayBack();
    Sync(cause);
  }
  // `ref` is of any of the three stores.
  absl::StatusOr<Side> SideOf(detail::AnyRef ref);
  void DeclareTransfer(const Side& a, const Side& b) { declared_.emplace(a, b); }
  // For a unit that has been added or removed.
  void NoteExistence(SaveUnit& unit);

  // Each of these covers the time since it was last called.
  std::vector<ColumnPos> TakeEntered() { return std::exchange(entered_, {}); }
  bool TakeColumnPending() { return std::exchange(column_pending_, false); }
  bool TakePlayerPending() { return std::exchange(player_pending_, false); }

 private:
  void InsertEntity(SaveUnit& unit);
  void AnnounceEntity(const SaveUnit& unit);
  void EraseEntity(SaveUnit& unit);
  void InsertTerrain(TrackedObject& column, Holder<ChunkStore> terrain);
  void AnnounceTerrainRemoval(const TrackedObject& column);
  void Leave(TrackedObject& object, bool keep_pending);

  bool IsSaved(Ref<EntityStore> ref) const;
  SaveUnit& Track(Ref<EntityStore> ref);
  void AdoptPlayer(Ref<EntityStore> ref);
  void Removing(Ref<EntityStore> ref);
  SaveUnit* UnitOf(detail::AnyRef entity);
  // These add each change to `touches`, unless that is null.
  void SyncChunks(std::vector<Touch>* touches, const SaveUnit* cause);
  void SyncEntities(std::vector<Touch>* touches, bool with_moves);
  void SyncResources(std::vector<Touch>* touches);
  // `touches` are sorted.
  void AddTouchesOf(const Side& side, const std::vector<Touch>& touches, std::vector<Touch>& to);
  void Link(const std::vector<Touch>& touches);

  const Schema& schema_;
  std::string world_;
  const WorldOptions& options_;
  EntityStore entities_;
  ChunkStore chunks_;
  Store<WorldResources> resources_;
  TrackedObjects objects_;
  SaveUnits units_;
  EntityPlacement placement_;
  Transfers transfers_;
  TickRecorder recorder_;
  Duration now_{};
  std::map<detail::AnyRef, UnitId> own_resources_;

  // Since the last Sync.
  std::set<std::pair<Side, Side>> declared_;
  std::vector<Touch> came_or_went_;
  std::multimap<ColumnPos, UnitId> came_or_went_in_;
  std::map<detail::AnyRef, UnitId> removed_refs_;
  // Removed entities that the game may add again, until their removal is saved.
  std::map<Uuid, UnitId> removed_;
  size_t removed_limit_ = 0;  // the size at which the saved ones are erased

  std::vector<ColumnPos> entered_;
  bool column_pending_ = false;
  bool player_pending_ = false;
};

}  // namespace worldkeep
