#include "world/objects/object_tracker.h"

#include <algorithm>
#include <ranges>

#include "chunks/block_change.h"
#include "chunks/unread.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;
using Lock = detail::AnyStore::Lock;

// The entities, or the player, that are in the store.
std::vector<SaveUnit*> LiveIn(const TrackedObject& resident) {
  std::vector<SaveUnit*> live;
  if (resident.is_player()) live.push_back(resident.body);
  for (const auto& [rank, piece] : resident.entities) {
    if (piece->live()) live.push_back(piece);
  }
  return live;
}

void ReportUnreadable(const ProblemSink& report, const TrackedObject& resident,
                      const std::vector<const KeptComponent*>& kept, bool of_section = false) {
  for (const KeptComponent* each : kept) {
    if (!each->problem.ok()) {
      report(At(resident.address.ToString(), At("kept as it came, and not live", each->problem)));
    } else if (ContentsOfComponent(each->name, of_section) != 0) {
      report(At(resident.address.ToString(), CheckUnderstood({each}, {each->name})));
    }
  }
}

}  // namespace

ObjectTracker::ObjectTracker(const Schema& schema, std::string world, Heights heights,
               const WorldOptions& options)
    : schema_(schema),
      world_(std::move(world)),
      options_(options),
      entities_(schema, options.on_problem),
      chunks_(schema, heights, options.on_problem),
      resources_(schema.resources()),
      homes_(schema, entities_, residents_, pieces_, options.on_problem) {
  entities_.any().TrackComponents();
  resources_.any().TrackComponents();
  entities_.on_added_ = [this](Entity ref) {
    const bool is_player = entities_.Get(ref, types().player_revision) != nullptr;
    if (pieces_.Of(ref.any()) == nullptr && !is_player && IsSaved(ref)) Track(ref);
  };
  entities_.on_removing_ = [this](Entity ref) { Removing(ref); };
  entities_.AddRefSystem({.query = types().player_revision && types().uuid,
                          .added = [this](Entity ref, AddReason reason) {
                            if (reason == AddReason::kLoad) AdoptPlayer(ref);
                          }});
  entities_.AddRefSystem(
      {.added = [this](Entity ref, AddReason) { feed_.next().entities.added.push_back(ref); },
       .removed =
           [this](Entity ref, RemoveReason reason) {
             const EntityStore::Entry& entry = entities_.EntryOf(ref);
             feed_.next().entities.removed.push_back(
                 {ref, entry.uuid.value_or(Uuid()), entry.network_id, reason});
           }});
}

void ObjectTracker::PlayBack() {
  while (entities_.any().PlayBack() || chunks_.any().PlayBack()) continue;
}

void ObjectTracker::SetTime(Duration now) {
  now_ = now;
  chunks_.StartDueTicks(now);
}

TrackedObject& ObjectTracker::AddColumn(ColumnPos position, Claim claim, std::shared_ptr<ClaimNotice> notice,
                            LoadedColumn loaded) {
  TrackedObject& column = residents_.Add(Address::Column(world_, position), loaded.revision,
                                    std::move(claim), std::move(notice));
  TrackedObject* stored_in = loaded.generated ? nullptr : &column;
  column.body = &pieces_.Add(SaveUnit::Kind::kTerrain);
  column.body->home = &column;
  column.body->stored_in = stored_in;
  column.body->saved = std::move(loaded.generated);
  if (stored_in == nullptr) pieces_.MarkChanged(*column.body);
  column.takes_entities = CheckUnderstood(loaded.terrain.Kept(), {"EntityChunk"}).ok();
  column.parked_terrain = std::move(loaded.terrain);
  std::vector<StoredEntity> stored;
  for (const SharedHolder& holder : loaded.entities) {
    SaveUnit& entity = pieces_.Add(SaveUnit::Kind::kEntity);
    entity.parked = entity.saved = holder;
    entity.stored_in = stored_in;
    homes_.Attach(entity, &column);
    if (stored_in == nullptr) {
      pieces_.MarkChanged(entity);
    } else {
      stored.push_back({entity.id, entity.rank, holder});
    }
  }
  column.stored = std::move(loaded.stored);
  column.stored.entities = std::make_shared<const std::vector<StoredEntity>>(std::move(stored));
  residents_.Measure(column);
  return column;
}

TrackedObject& ObjectTracker::AddWhole(const Address& address, Revision revision, Claim claim,
                           std::shared_ptr<ClaimNotice> notice, SharedHolder holder, bool stored) {
  TrackedObject& resident = residents_.Add(address, revision, std::move(claim), std::move(notice));
  resident.body =
      &pieces_.Add(resident.is_player() ? SaveUnit::Kind::kPlayer : SaveUnit::Kind::kResource);
  resident.body->home = &resident;
  resident.body->stored_in = stored ? &resident : nullptr;
  resident.body->parked = resident.body->saved = std::move(holder);
  return resident;
}

void ObjectTracker::InsertEntity(SaveUnit& piece) {
  Holder<EntityStore> holder = Typed<EntityStore>(*piece.parked);
  if (piece.kind == SaveUnit::Kind::kPlayer) holder.Put(types().player_revision, piece.home->revision);
  const detail::AnyRef ref = entities_.any().Reserve();
  entities_.any().Insert(ref, std::move(holder.any()));
  pieces_.Bind(piece, ref);
}

void ObjectTracker::AnnounceEntity(const SaveUnit& piece) {
  if (piece.home != nullptr)
    ReportUnreadable(options_.on_problem, *piece.home, entities_.Kept(Entity(piece.ref)));
  entities_.any().AnnounceAdded(piece.ref, AddReason::kLoad);
}

void ObjectTracker::EraseEntity(SaveUnit& piece) {
  const detail::AnyRef ref = piece.ref;
  homes_.ForgetStray(piece);
  pieces_.Unbind(piece);
  entities_.Unindex(Entity(ref));
  entities_.any().Erase(ref);
}

void ObjectTracker::InsertTerrain(TrackedObject& column, Holder<ChunkStore> terrain) {
  const ColumnPos position = column.address.column;
  chunks_.InsertColumn(position, std::move(terrain));
  column.ticks_saved = now_;
  feed_.next().loaded.push_back(position);
  for (const Ref<ChunkStore> part : chunks_.PartsOf(position)) {
    ReportUnreadable(options_.on_problem, column, chunks_.Kept(part),
                     chunks_.PlaceOf(part).kind == ChunkStore::Place::Kind::kSection);
    chunks_.any().AnnounceAdded(part.any(), AddReason::kLoad);
  }
}

void ObjectTracker::AnnounceTerrainRemoval(const TrackedObject& column) {
  const std::vector<Ref<ChunkStore>> parts = chunks_.PartsOf(column.address.column);
  for (const Ref<ChunkStore> part : std::views::reverse(parts))
    chunks_.any().AnnounceRemoval(part.any(), RemoveReason::kUnload);
  feed_.Unloaded(column.address.column);
}

void ObjectTracker::Enter(TrackedObject& resident, detail::AnyRef resource) {
  resident.live = true;
  SaveUnit& body = *resident.body;
  if (resident.address.is_resource()) {
    resources_.any().Replace(resource, *std::exchange(body.parked, nullptr));
    body.ref = resource;
    own_resources_[resource] = body.id;
    return;
  }
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  if (resident.is_player()) return Unpark(body);
  for (const auto& [rank, entity] : resident.entities) {
    if (!entity->errand) InsertEntity(*entity);
  }
  homes_.ColumnArrived(resident.address.column);
  entered_.push_back(resident.address.column);
  InsertTerrain(resident, *std::exchange(resident.parked_terrain, std::nullopt));
  for (const SaveUnit* entity : LiveIn(resident)) {
    AnnounceEntity(*entity);
    // One that was saved before it could be handed over has yet to be.
    const Transform* transform = entities_.Get(Entity(entity->ref), types().transform);
    const auto column = transform == nullptr ? std::nullopt : ColumnOfPoint(transform->position);
    if (column && *column != resident.address.column && options_.may_claim &&
        !options_.may_claim(*column))
      entities_.any().MarkChanged(entity->ref);
  }
}

void ObjectTracker::Unpark(SaveUnit& piece) {
  const Lock lock(entities_.any());
  InsertEntity(piece);
  AnnounceEntity(piece);
}

SaveUnit& ObjectTracker::Admit(TrackedObject& column, SharedHolder holder) {
  SaveUnit& entity = pieces_.Add(SaveUnit::Kind::kEntity);
  entity.parked = entity.saved = std::move(holder);
  homes_.Attach(entity, &column);
  Unpark(entity);
  return entity;
}

void ObjectTracker::Park(const std::vector<SaveUnit*>& pieces) {
  const Lock lock(entities_.any());
  for (const SaveUnit* piece : pieces)
    entities_.any().AnnounceRemoval(piece->ref, RemoveReason::kUnload);
  Sync();  // for what the game's systems did on hearing of it
  for (SaveUnit* piece : pieces) {
    piece->parked = ValueOf(*piece);
    EraseEntity(*piece);
  }
}

void ObjectTracker::Leave(TrackedObject& resident, bool park) {
  SaveUnit& body = *resident.body;
  const std::vector<SaveUnit*> live = LiveIn(resident);
  for (const SaveUnit* piece : live)
    entities_.any().AnnounceRemoval(piece->ref, RemoveReason::kUnload);
  if (resident.is_column()) AnnounceTerrainRemoval(resident);
  resident.live = false;
  if (resident.is_column() && resident.ticks_saved != now_ &&
      chunks_.HasScheduledTicks(resident.address.column))
    pieces_.MarkChanged(body);
  Sync();  // for what the game's systems did on hearing of it
  park = park && (resident.unsaved() || resident.saving);
  for (SaveUnit* piece : live) {
    if (park) piece->parked = ValueOf(*piece);
    EraseEntity(*piece);
  }
  if (resident.is_column()) {
    if (park) resident.parked_terrain = chunks_.CopyColumn(resident.address.column);
    chunks_.EraseColumn(resident.address.column);
  } else if (resident.address.is_resource()) {
    body.parked = ValueOf(body);
    own_resources_.erase(std::exchange(body.ref, {}));
  }
  if (park) (resident.is_player() ? player_parked_ : column_parked_) = true;
}

void ObjectTracker::Unload(TrackedObject& resident) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  Sync();  // so that whoever has walked out is not taken along
  Leave(resident, true);
  EraseIfDone(resident);
}

void ObjectTracker::EraseIfDone(TrackedObject& resident) {
  if (resident.live || resident.saving) return;
  if (!resident.unsaved()) return Discard(resident);
  if (!resident.refused) column_parked_ = true;
}

void ObjectTracker::Discard(TrackedObject& resident) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  if (resident.live) Leave(resident, false);
  for (SaveUnit* piece : PiecesOf(resident)) {
    if (piece->live()) EraseEntity(*piece);  // a system has moved it on hearing of the others
    if (piece->kind == SaveUnit::Kind::kEntity) homes_.Attach(*piece, nullptr);
    transfers_.Forget(transfers_.Reach(transfers_.TouchesOf(piece->id)));
    pieces_.Erase(*piece);
  }
  residents_.Erase(resident);
}

void ObjectTracker::ReplaceTerrain(TrackedObject& column, Holder<ChunkStore> terrain) {
  const Lock lock(chunks_.any());
  AnnounceTerrainRemoval(column);
  Sync();
  chunks_.EraseColumn(column.address.column);
  InsertTerrain(column, std::move(terrain));
}

detail::AnyStore& ObjectTracker::StoreOf(const SaveUnit& piece) {
  return piece.kind == SaveUnit::Kind::kResource ? resources_.any() : entities_.any();
}

SharedHolder ObjectTracker::ValueOf(const SaveUnit& piece) {
  if (piece.kind == SaveUnit::Kind::kTerrain) {
    const TrackedObject& column = *piece.home;
    return Shared(column.parked_terrain ? *column.parked_terrain
                                        : chunks_.CopyColumn(column.address.column));
  }
  if (!piece.live()) return piece.parked;
  return std::make_shared<const detail::AnyHolder>(*StoreOf(piece).Copy(piece.ref));
}

Holder<ChunkStore> ObjectTracker::UnsettledTerrain(const TrackedObject& column) {
  if (column.parked_terrain) return *column.parked_terrain;
  return chunks_.CopyColumn(column.address.column,
                            column.stored.SettledSections(column.UnsavedSections()));
}

Holder<ChunkStore> ObjectTracker::CopyColumn(const TrackedObject& column) {
  Holder<ChunkStore> holder = Typed<ChunkStore>(*ValueOf(*column.body));
  for (const auto& [rank, entity] : column.entities) {
    if (entity->errand) continue;
    holder.Ensure(types().entity_chunk)->entities.push_back(Typed<EntityStore>(*ValueOf(*entity)));
  }
  return holder;
}

std::vector<SaveUnit*> ObjectTracker::PiecesOf(const TrackedObject& resident) {
  std::vector<SaveUnit*> all = {resident.body};
  for (const auto& [rank, entity] : resident.entities) all.push_back(entity);
  for (const StoredEntity& stored : *resident.stored.entities) {
    SaveUnit* entity = pieces_.Find(stored.id);
    if (entity != nullptr && entity->home != &resident) all.push_back(entity);
  }
  return all;
}

void ObjectTracker::MarkScheduledTicks(Duration age) {
  for (const ColumnPos position : chunks_.ColumnsWithScheduledTicks()) {
    TrackedObject& column = *residents_.Find(position);
    if (now_ - column.ticks_saved >= age) pieces_.MarkChanged(*column.body);
  }
}

}  // namespace worldkeep
