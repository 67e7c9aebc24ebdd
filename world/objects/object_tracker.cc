#include "world/objects/object_tracker.h"

#include <ranges>

#include "chunks/block_change.h"
#include "chunks/block_ticks.h"
#include "chunks/unread.h"

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;
using Lock = detail::AnyStore::Lock;

// The entities, or the player, that are in the store.
std::vector<SaveUnit*> LiveIn(const TrackedObject& object) {
  std::vector<SaveUnit*> live;
  if (object.is_player()) live.push_back(object.body);
  for (const auto& [rank, unit] : object.entities) {
    if (unit->live()) live.push_back(unit);
  }
  return live;
}

void ReportUnreadable(const ProblemSink& report, const TrackedObject& object,
                      const std::vector<const KeptComponent*>& kept, bool of_section = false) {
  for (const KeptComponent* each : kept) {
    if (!each->problem.ok()) {
      report(At(object.address.ToString(), At("kept as it came, and not live", each->problem)));
    } else if (ContentsOfComponent(each->name, of_section) != 0) {
      report(At(object.address.ToString(), CheckUnderstood({each}, {each->name})));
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
      placement_(schema, entities_, objects_, units_, options.on_problem) {
  entities_.any().TrackComponents();
  resources_.any().TrackComponents();
  entities_.on_added_ = [this](Entity ref) {
    const bool is_player = entities_.Get(ref, types().player_revision) != nullptr;
    if (units_.Of(ref.any()) == nullptr && !is_player && IsSaved(ref)) Track(ref);
  };
  entities_.on_removing_ = [this](Entity ref) { Removing(ref); };
  entities_.AddRefSystem({.query = types().player_revision && types().uuid,
                          .added = [this](Entity ref, AddReason reason) {
                            if (reason == AddReason::kLoad) AdoptPlayer(ref);
                          }});
  entities_.AddRefSystem(
      {.added = [this](Entity ref, AddReason) { recorder_.next().entities.added.push_back(ref); },
       .removed =
           [this](Entity ref, RemoveReason reason) {
             const EntityStore::Entry& entry = entities_.EntryOf(ref);
             recorder_.next().entities.removed.push_back(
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

TrackedObject& ObjectTracker::AddColumn(ColumnPos position, Claim claim,
                                        std::shared_ptr<ClaimNotice> notice, LoadedColumn loaded) {
  TrackedObject& column =
      objects_.Add(AddressOf(position), loaded.revision, std::move(claim), std::move(notice));
  TrackedObject* stored_in = loaded.generated ? nullptr : &column;
  column.body = &units_.Add(SaveUnit::Kind::kTerrain);
  column.body->host = &column;
  column.body->stored_in = stored_in;
  column.body->saved = std::move(loaded.generated);
  if (stored_in == nullptr) units_.MarkChanged(*column.body);
  column.takes_entities = CheckUnderstood(loaded.terrain.Kept(), {"EntityChunk"}).ok();
  column.pending_terrain = std::move(loaded.terrain);
  std::vector<StoredEntity> stored;
  for (const SharedHolder& holder : loaded.entities) {
    SaveUnit& entity = units_.Add(SaveUnit::Kind::kEntity);
    entity.pending = entity.saved = holder;
    entity.stored_in = stored_in;
    placement_.Attach(entity, &column);
    if (stored_in == nullptr) {
      units_.MarkChanged(entity);
    } else {
      stored.push_back({entity.id, entity.rank, holder});
    }
  }
  column.stored = std::move(loaded.stored);
  column.stored.entities = std::make_shared<const std::vector<StoredEntity>>(std::move(stored));
  objects_.Measure(column);
  return column;
}

TrackedObject& ObjectTracker::AddWhole(const Address& address, Revision revision, Claim claim,
                                       std::shared_ptr<ClaimNotice> notice, SharedHolder holder,
                                       bool stored) {
  TrackedObject& object = objects_.Add(address, revision, std::move(claim), std::move(notice));
  object.body =
      &units_.Add(object.is_player() ? SaveUnit::Kind::kPlayer : SaveUnit::Kind::kResource);
  object.body->host = &object;
  object.body->stored_in = stored ? &object : nullptr;
  object.body->pending = object.body->saved = std::move(holder);
  return object;
}

void ObjectTracker::InsertEntity(SaveUnit& unit) {
  Holder<EntityStore> holder = Typed<EntityStore>(*unit.pending);
  if (unit.kind == SaveUnit::Kind::kPlayer)
    holder.Put(types().player_revision, unit.host->revision);
  const detail::AnyRef ref = entities_.any().Reserve();
  entities_.any().Insert(ref, std::move(holder.any()));
  units_.Bind(unit, ref);
}

void ObjectTracker::AnnounceEntity(const SaveUnit& unit) {
  if (unit.host != nullptr)
    ReportUnreadable(options_.on_problem, *unit.host, entities_.Kept(Entity(unit.ref)));
  entities_.any().AnnounceAdded(unit.ref, AddReason::kLoad);
}

void ObjectTracker::EraseEntity(SaveUnit& unit) {
  const detail::AnyRef ref = unit.ref;
  placement_.ForgetUnplaced(unit);
  units_.Unbind(unit);
  entities_.Unindex(Entity(ref));
  entities_.any().Erase(ref);
}

void ObjectTracker::InsertTerrain(TrackedObject& column, Holder<ChunkStore> terrain) {
  const ColumnPos position = column.address.column;
  chunks_.InsertColumn(position, std::move(terrain));
  column.ticks_saved = now_;
  recorder_.next().loaded.push_back(position);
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
  recorder_.Unloaded(column.address.column);
}

void ObjectTracker::Enter(TrackedObject& object, detail::AnyRef resource) {
  object.live = true;
  SaveUnit& body = *object.body;
  if (object.address.is_resource()) {
    resources_.any().Replace(resource, *std::exchange(body.pending, nullptr));
    body.ref = resource;
    own_resources_[resource] = body.id;
    return;
  }
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  if (object.is_player()) return LoadUnit(body);
  for (const auto& [rank, entity] : object.entities) {
    if (!entity->delivery) InsertEntity(*entity);
  }
  placement_.ColumnArrived(object.address.column);
  entered_.push_back(object.address.column);
  InsertTerrain(object, *std::exchange(object.pending_terrain, std::nullopt));
  for (const SaveUnit* entity : LiveIn(object)) {
    AnnounceEntity(*entity);
    // An entity that was saved before it could be handed over must still be handed over.
    const auto column = placement_.ColumnUnder(entity->ref);
    if (column && *column != object.address.column && options_.may_claim &&
        !options_.may_claim(*column))
      entities_.any().MarkChanged(entity->ref);
  }
}

void ObjectTracker::LoadUnit(SaveUnit& unit) {
  const Lock lock(entities_.any());
  InsertEntity(unit);
  AnnounceEntity(unit);
}

SaveUnit& ObjectTracker::AddEntity(TrackedObject& column, SharedHolder holder) {
  SaveUnit& entity = units_.Add(SaveUnit::Kind::kEntity);
  entity.pending = entity.saved = std::move(holder);
  placement_.Attach(entity, &column);
  LoadUnit(entity);
  return entity;
}

void ObjectTracker::UnloadUnits(const std::vector<SaveUnit*>& units) {
  const Lock lock(entities_.any());
  for (const SaveUnit* unit : units)
    entities_.any().AnnounceRemoval(unit->ref, RemoveReason::kUnload);
  Sync();  // the game's systems may have changed things on removal
  for (SaveUnit* unit : units) {
    unit->pending = ValueOf(*unit);
    EraseEntity(*unit);
  }
}

void ObjectTracker::Leave(TrackedObject& object, bool keep_pending) {
  SaveUnit& body = *object.body;
  const std::vector<SaveUnit*> live = LiveIn(object);
  for (const SaveUnit* unit : live)
    entities_.any().AnnounceRemoval(unit->ref, RemoveReason::kUnload);
  if (object.is_column()) AnnounceTerrainRemoval(object);
  object.live = false;
  if (object.is_column() && object.ticks_saved != now_ &&
      chunks_.scheduled_->Has(object.address.column))
    units_.MarkChanged(body);
  Sync();  // the game's systems may have changed things on removal
  keep_pending = keep_pending && (object.unsaved() || object.saving);
  for (SaveUnit* unit : live) {
    if (keep_pending) unit->pending = ValueOf(*unit);
    EraseEntity(*unit);
  }
  if (object.is_column()) {
    if (keep_pending) object.pending_terrain = chunks_.CopyColumn(object.address.column);
    chunks_.EraseColumn(object.address.column);
  } else if (object.address.is_resource()) {
    body.pending = ValueOf(body);
    own_resources_.erase(std::exchange(body.ref, {}));
  }
  if (keep_pending) (object.is_player() ? player_pending_ : column_pending_) = true;
}

void ObjectTracker::Unload(TrackedObject& object) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  Sync();  // so that entities that have walked out stay loaded
  Leave(object, true);
  EraseIfDone(object);
}

void ObjectTracker::EraseIfDone(TrackedObject& object) {
  if (object.live || object.saving) return;
  if (!object.unsaved()) return Discard(object);
  if (!object.refused) column_pending_ = true;
}

void ObjectTracker::Discard(TrackedObject& object) {
  const Lock entities_lock(entities_.any());
  const Lock chunks_lock(chunks_.any());
  if (object.live) Leave(object, false);
  for (SaveUnit* unit : UnitsOf(object)) {
    if (unit->live()) EraseEntity(*unit);  // a system moved it while the others left
    if (unit->kind == SaveUnit::Kind::kEntity) placement_.Attach(*unit, nullptr);
    transfers_.Forget(transfers_.Reach(transfers_.TouchesOf(unit->id)));
    units_.Erase(*unit);
  }
  objects_.Erase(object);
}

void ObjectTracker::ReplaceTerrain(TrackedObject& column, Holder<ChunkStore> terrain) {
  const Lock lock(chunks_.any());
  AnnounceTerrainRemoval(column);
  Sync();
  chunks_.EraseColumn(column.address.column);
  InsertTerrain(column, std::move(terrain));
}

detail::AnyStore& ObjectTracker::StoreOf(const SaveUnit& unit) {
  return unit.kind == SaveUnit::Kind::kResource ? resources_.any() : entities_.any();
}

SharedHolder ObjectTracker::ValueOf(const SaveUnit& unit) {
  if (unit.kind == SaveUnit::Kind::kTerrain) {
    const TrackedObject& column = *unit.host;
    return Shared(column.pending_terrain ? *column.pending_terrain
                                         : chunks_.CopyColumn(column.address.column));
  }
  if (!unit.live()) return unit.pending;
  return std::make_shared<const detail::AnyHolder>(*StoreOf(unit).Copy(unit.ref));
}

Holder<ChunkStore> ObjectTracker::ChangedTerrain(const TrackedObject& column) {
  if (column.pending_terrain) return *column.pending_terrain;
  return chunks_.CopyColumn(column.address.column,
                            column.stored.UnchangedSections(column.UnsavedSections()));
}

Holder<ChunkStore> ObjectTracker::CopyColumn(const TrackedObject& column) {
  Holder<ChunkStore> holder = Typed<ChunkStore>(*ValueOf(*column.body));
  for (const auto& [rank, entity] : column.entities) {
    if (entity->delivery) continue;
    holder.Ensure(types().entity_chunk)->entities.push_back(Typed<EntityStore>(*ValueOf(*entity)));
  }
  return holder;
}

std::vector<SaveUnit*> ObjectTracker::UnitsOf(const TrackedObject& object) {
  std::vector<SaveUnit*> all = {object.body};
  for (const auto& [rank, entity] : object.entities) all.push_back(entity);
  for (const StoredEntity& stored : *object.stored.entities) {
    SaveUnit* entity = units_.Find(stored.id);
    if (entity != nullptr && entity->host != &object) all.push_back(entity);
  }
  return all;
}

void ObjectTracker::MarkScheduledTicks(Duration age) {
  for (const ColumnPos position : chunks_.scheduled_->Columns()) {
    TrackedObject& column = *objects_.Find(position);
    if (now_ - column.ticks_saved >= age) units_.MarkChanged(*column.body);
  }
}

}  // namespace worldkeep
