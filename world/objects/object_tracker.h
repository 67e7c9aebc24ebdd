// Moves residents into the stores and out again, and carries what changes there over to their
// pieces. keeper_sync.cc has the second.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "worldkeep/chunks/chunk_store.h"
#include "world/objects/tick_recorder.h"
#include "world/objects/entity_placement.h"
#include "world/objects/transfers.h"
#include "worldkeep/chunks/world_options.h"

namespace worldkeep {

class ObjectTracker {
 public:
  // One side of a transfer: a part of a piece, or an entity that has no piece yet.
  struct ClientId {
    Touch part{};
    detail::AnyRef entity{};

    friend auto operator<=>(const ClientId&, const ClientId&) = default;
  };

  ObjectTracker(const Schema& schema, std::string world, Heights heights, const WorldOptions& options);

  const Schema& schema() const { return schema_; }
  const Schema::BuiltIns& types() const { return schema_.types(); }
  const std::string& world() const { return world_; }
  EntityStore& entities() { return entities_; }
  ChunkStore& chunks() { return chunks_; }
  // It has an entity for each resource, whether that is this server's or not.
  Store<WorldResources>& resources() { return resources_; }
  TrackedObjects& residents() { return residents_; }
  SaveUnits& pieces() { return pieces_; }
  EntityPlacement& homes() { return homes_; }
  Transfers& transfers() { return transfers_; }
  TickRecorder& feed() { return feed_; }

  // Runs the commands of both stores.
  void PlayBack();
  // Also has the scheduled ticks start that are due by then.
  void SetTime(Duration now);

  // Coming and going. These need both stores unlocked.

  // These two add a resident that is not live yet. `stored` is false for a new player or resource.
  TrackedObject& AddColumn(ColumnPos position, Claim claim, std::shared_ptr<ClaimNotice> notice,
                      LoadedColumn loaded);
  TrackedObject& AddWhole(const Address& address, Revision revision, Claim claim,
                     std::shared_ptr<ClaimNotice> notice, SharedHolder holder, bool stored);
  // The game's systems hear of a column's parts only once all of them are in. A resource takes the
  // entity that stands for it.
  void Enter(TrackedObject& resident, detail::AnyRef resource = {});
  // Parks the resident if anything of it is unsaved, and otherwise erases it.
  void Unload(TrackedObject& resident);
  void EraseIfDone(TrackedObject& resident);
  // With its changes, and the entities that are at home in it.
  void Discard(TrackedObject& resident);
  // Gives a live column other terrain. Its entities stay.
  void ReplaceTerrain(TrackedObject& column, Holder<ChunkStore> terrain);

  // Adds an entity to a live column, as loaded.
  SaveUnit& Admit(TrackedObject& column, SharedHolder holder);
  // Puts a parked entity or player into the store, as loaded.
  void Unpark(SaveUnit& piece);
  // Takes live entities or players out of the store, as unloaded. Their homes stay.
  void Park(const std::vector<SaveUnit*>& pieces);

  // What it is now. Of terrain, without the entities.
  SharedHolder ValueOf(const SaveUnit& piece);
  // The same of a column's terrain, except that its settled sections may be blank.
  Holder<ChunkStore> UnsettledTerrain(const TrackedObject& column);
  detail::AnyStore& StoreOf(const SaveUnit& piece);
  Holder<ChunkStore> CopyColumn(const TrackedObject& column);
  // The terrain, the player or the resource, and each entity that is stored or at home there.
  std::vector<SaveUnit*> PiecesOf(const TrackedObject& resident);
  // Marks the columns whose scheduled ticks were saved that long ago, or longer.
  void MarkScheduledTicks(Duration age);
  Duration now() const { return now_; }

  // Changes

  // Brings the pieces up to date, and links the changes of each transfer since the last call.
  void Sync() { Sync(nullptr); }
  // The same, and links all changes since the last call with a letter that has caused them.
  void Sync(const SaveUnit* cause);
  // `ref` is of any of the three stores.
  absl::StatusOr<ClientId> PartyOf(detail::AnyRef ref);
  void DeclareTransfer(const ClientId& a, const ClientId& b);
  // For a piece that has come or gone.
  void NoteExistence(SaveUnit& piece);

  // Each since its last call.
  std::vector<ColumnPos> TakeEntered() { return std::exchange(entered_, {}); }
  bool TakeColumnParked() { return std::exchange(column_parked_, false); }
  bool TakePlayerParked() { return std::exchange(player_parked_, false); }

 private:
  void InsertEntity(SaveUnit& piece);
  void AnnounceEntity(const SaveUnit& piece);
  void EraseEntity(SaveUnit& piece);
  void InsertTerrain(TrackedObject& column, Holder<ChunkStore> terrain);
  void AnnounceTerrainRemoval(const TrackedObject& column);
  void Leave(TrackedObject& resident, bool park);

  bool IsSaved(Ref<EntityStore> ref) const;
  SaveUnit& Track(Ref<EntityStore> ref);
  void AdoptPlayer(Ref<EntityStore> ref);
  void Removing(Ref<EntityStore> ref);
  SaveUnit* PieceOf(detail::AnyRef entity);
  // With `touches`, these list each change there.
  void SyncChunks(std::vector<Touch>* touches, const SaveUnit* cause);
  void SyncEntities(std::vector<Touch>* touches, bool with_moves);
  void SyncResources(std::vector<Touch>* touches);
  // `touches` are sorted.
  void AddTouchesOf(const ClientId& party, const std::vector<Touch>& touches, std::vector<Touch>& to);
  void Link(const std::vector<Touch>& touches);

  const Schema& schema_;
  std::string world_;
  const WorldOptions& options_;
  EntityStore entities_;
  ChunkStore chunks_;
  Store<WorldResources> resources_;
  TrackedObjects residents_;
  SaveUnits pieces_;
  EntityPlacement homes_;
  Transfers transfers_;
  TickRecorder feed_;
  Duration now_{};
  std::map<detail::AnyRef, PieceId> own_resources_;

  // Since the last Sync.
  std::set<std::pair<ClientId, ClientId>> declared_;
  std::vector<Touch> came_or_went_;
  std::multimap<ColumnPos, PieceId> came_or_went_in_;
  std::map<detail::AnyRef, PieceId> removed_refs_;
  // Those that may come back as holders, while they are not yet saved as gone.
  std::map<Uuid, PieceId> removed_;
  size_t removed_limit_ = 0;  // at which those that have been saved are swept out

  std::vector<ColumnPos> entered_;
  bool column_parked_ = false;
  bool player_parked_ = false;
};

}  // namespace worldkeep
