// The calls of an ObjectTracker that follow what the game does to the stores.
#include <algorithm>

#include "util/errors.h"
#include "world/objects/object_tracker.h"
#include "worldkeep/ecs/change_entities.h"

namespace worldkeep {

bool ObjectTracker::IsSaved(Ref<EntityStore> ref) const {
  return entities_.Get(ref, types().unsaved) == nullptr &&
         entities_.Get(ref, ChangeTarget<EntityStore>::Type()) == nullptr;
}

void ObjectTracker::NoteExistence(SaveUnit& unit) {
  units_.MarkChanged(unit);
  came_or_went_.push_back({unit.id, Touch::Part::kSelf});
  if (unit.kind != SaveUnit::Kind::kEntity) return;
  if (const auto column = placement_.ColumnUnder(unit.ref))
    came_or_went_in_.emplace(*column, unit.id);
}

// An entity that was taken out as a holder, and is put back, keeps its unit.
SaveUnit& ObjectTracker::Track(Ref<EntityStore> ref) {
  SaveUnit* unit = nullptr;
  if (const UuidComponent* id = entities_.Get(ref, types().uuid)) {
    if (const auto removed = removed_.extract(id->uuid)) unit = units_.Find(removed.mapped());
  }
  if (unit == nullptr || unit->live() || unit->host != nullptr) {
    unit = &units_.Add(SaveUnit::Kind::kEntity);
    unit->saved = Shared(*entities_.Copy(ref));
  }
  units_.Bind(*unit, ref.any());
  NoteExistence(*unit);
  return *unit;
}

// A player that the game loaded and added by itself is saved as a player too, without a claim.
void ObjectTracker::AdoptPlayer(Ref<EntityStore> ref) {
  if (units_.Of(ref.any()) != nullptr) return;
  const Address address = AddressOf(entities_.Get(ref, types().uuid)->uuid);
  TrackedObject* player = objects_.Find(address);
  if (player != nullptr && (player->live || player->body->delivery)) {
    entities_.Put(ref, types().unsaved);
    return options_.on_problem(
        Exists("{}: was added twice, and only the first is saved", address.ToString()));
  }
  if (player == nullptr) {
    player = &AddWhole(address, *entities_.Get(ref, types().player_revision), {}, {},
                       Shared(*entities_.Copy(ref)), false);
  }
  player->live = true;
  units_.Bind(*player->body, ref.any());
  units_.MarkChanged(*player->body);
}

void ObjectTracker::Removing(Ref<EntityStore> ref) {
  SaveUnit* unit = units_.Of(ref.any());
  if (unit == nullptr) return;
  removed_refs_[ref.any()] = unit->id;
  if (unit->kind == SaveUnit::Kind::kPlayer) {
    units_.MarkChanged(*unit);
    unit->pending = ValueOf(*unit);
    unit->host->live = false;
    player_pending_ = true;
  } else {
    NoteExistence(*unit);
    placement_.ForgetUnplaced(*unit);
    placement_.Attach(*unit, nullptr);
    if (const UuidComponent* id = entities_.Get(ref, types().uuid)) removed_[id->uuid] = unit->id;
  }
  units_.Unbind(*unit);
}

SaveUnit* ObjectTracker::UnitOf(detail::AnyRef entity) {
  if (SaveUnit* unit = units_.Of(entity)) return unit;
  const auto removed = removed_refs_.find(entity);
  return removed == removed_refs_.end() ? nullptr : units_.Find(removed->second);
}

void ObjectTracker::SyncChunks(std::vector<Touch>* touches, const SaveUnit* cause) {
  using Kind = ChunkStore::Place::Kind;
  const ChunkStore::Edits edits = chunks_.TakeEdits();
  const auto touch = [&](ColumnPos position, Touch::Part part, int32_t key,
                         const detail::ComponentDefinition* component) {
    const TrackedObject* column = touches == nullptr ? nullptr : objects_.Find(position);
    if (column != nullptr) touches->push_back({column->body->id, part, key, component});
  };
  for (const auto [kind, position, key] : edits.parts) {
    TrackedObject& column = *objects_.Find(position);
    column.touched = true;
    units_.MarkChanged(*column.body);
    if (kind == Kind::kSection) column.unsaved_sections[key] = column.body->version;
    if (cause != nullptr)
      touch(position, Touch::Part::kTie, static_cast<int32_t>(cause->id), nullptr);
  }
  TickChanges& changes = recorder_.next();
  for (const auto& [place, component] : edits.components) {
    const Touch::Part part = place.kind == Kind::kColumn    ? Touch::Part::kSelf
                             : place.kind == Kind::kSection ? Touch::Part::kSection
                                                            : Touch::Part::kCell;
    touch(place.column, part, place.key, component);
    if (place.kind == Kind::kBlockEntity) {
      changes.block_entities.push_back(BlockInColumn(place.column, place.key));
    } else if (place.kind == Kind::kSection && (component == &types().block.definition() ||
                                                component == &types().fluid.definition())) {
      changes.sections.push_back({place.column, place.key});
    } else if (place.kind == Kind::kColumn && component == &types().entity_chunk.definition()) {
      // What the game has put into the column's own list belongs in the store.
      EntityChunk* list = chunks_.Touch(chunks_.ColumnAt(place.column), types().entity_chunk);
      while (list != nullptr && !list->entities.empty()) {
        entities_.commands().AddEntity(std::move(list->entities.back()), AddReason::kSpawn);
        list->entities.pop_back();
      }
    }
  }
  for (const auto* cells : {&edits.cells, &edits.block_entities}) {
    for (const BlockPos at : *cells)
      touch(ColumnOf(at), Touch::Part::kCell, IndexBlockInColumn(at.x, at.y, at.z), nullptr);
  }
  std::ranges::copy(edits.cells, std::back_inserter(changes.cells));
  std::ranges::copy(edits.block_entities, std::back_inserter(changes.block_entities));
}

void ObjectTracker::SyncEntities(std::vector<Touch>* touches, bool with_moves) {
  for (const detail::AnyRef any : entities_.TakeChanged()) {
    const Ref<EntityStore> ref(any);
    SaveUnit* unit = units_.Of(any);
    if (unit != nullptr) units_.MarkMoved(*unit);
    if (unit != nullptr && unit->kind == SaveUnit::Kind::kPlayer) continue;
    if (!IsSaved(ref)) {
      Removing(ref);
      continue;
    }
    if (unit == nullptr) {
      if (!entities_.any().ArchetypeOf(any)->has_saved() && entities_.Kept(ref).empty()) continue;
      unit = &Track(ref);
    }
    placement_.Place(*unit);
  }
  const detail::ComponentDefinition* transform = &types().transform.definition();
  for (const auto& [ref, component] : entities_.any().TakeComponentChanges()) {
    recorder_.next().entities.changed.push_back({Ref<EntityStore>(ref), component->name});
    SaveUnit* unit = component == transform && !with_moves ? nullptr : UnitOf(ref);
    if (unit == nullptr || component == &types().uuid.definition()) continue;
    units_.MarkChanged(*unit);
    if (touches != nullptr) touches->push_back({unit->id, Touch::Part::kSelf, 0, component});
  }
  placement_.Finish();
}

void ObjectTracker::SyncResources(std::vector<Touch>* touches) {
  for (const auto& [ref, component] : resources_.any().TakeComponentChanges()) {
    const auto own = own_resources_.find(ref);
    if (own == own_resources_.end()) continue;
    units_.MarkChanged(*units_.Find(own->second));
    recorder_.next().resources.emplace_back(component->name);
    if (touches != nullptr) touches->push_back({own->second, Touch::Part::kSelf, 0, component});
  }
}

void ObjectTracker::AddTouchesOf(const Side& side, const std::vector<Touch>& touches,
                                 std::vector<Touch>& to) {
  SaveUnit* unit = side.part.unit != 0 ? units_.Find(side.part.unit) : UnitOf(side.entity);
  if (unit == nullptr) return;  // it is not saved
  const size_t before = to.size();
  const bool is_cell = side.part.part == Touch::Part::kCell;
  for (const Touch& touch : std::ranges::equal_range(touches, unit->id, {}, &Touch::unit)) {
    if (!is_cell || (touch.part == Touch::Part::kCell && touch.key == side.part.key))
      to.push_back(touch);
  }
  if (unit->kind == SaveUnit::Kind::kTerrain && !is_cell) {
    for (auto [each, end] = came_or_went_in_.equal_range(unit->host->address.column); each != end;
         ++each)
      to.push_back({each->second, Touch::Part::kSelf});
  }
  if (to.size() == before) to.push_back(is_cell ? side.part : Touch{unit->id, Touch::Part::kAll});
}

void ObjectTracker::Link(const std::vector<Touch>& touches) {
  for (const Touch& touch : touches) {
    SaveUnit* unit = units_.Find(touch.unit);
    if (unit == nullptr) continue;
    units_.MarkChanged(*unit);
    // Even an entity in no column has to be saved with the other side.
    if (unit->kind == SaveUnit::Kind::kEntity && unit->live() && unit->host == nullptr)
      placement_.Attach(*unit, objects_.NearestHost({}));
  }
  transfers_.Link(touches);
}

void ObjectTracker::Sync(const SaveUnit* cause) {
  std::vector<Touch> touches;
  std::vector<Touch>* listed = cause != nullptr || !declared_.empty() ? &touches : nullptr;
  SyncChunks(listed, cause);
  SyncEntities(listed, cause != nullptr);
  SyncResources(listed);
  if (listed != nullptr) touches.insert(touches.end(), came_or_went_.begin(), came_or_went_.end());
  std::ranges::sort(touches);
  touches.erase(std::unique(touches.begin(), touches.end()), touches.end());

  std::erase_if(declared_, [&](const std::pair<Side, Side>& transfer) {
    const auto waits = [this](const Side& side) { return entities_.any().IsReserved(side.entity); };
    if (waits(transfer.first) || waits(transfer.second)) return false;
    std::vector<Touch> linked;
    AddTouchesOf(transfer.first, touches, linked);
    AddTouchesOf(transfer.second, touches, linked);
    Link(linked);
    return true;
  });
  if (cause != nullptr) {
    touches.insert(touches.begin(), {cause->id, Touch::Part::kSelf});
    Link(touches);
  }

  // What came and went between two saves leaves no trace.
  for (const auto& [ref, id] : std::exchange(removed_refs_, {})) {
    SaveUnit* unit = units_.Find(id);
    if (unit != nullptr && !unit->live() && unit->host == nullptr && unit->stored_in == nullptr &&
        !unit->saving && !transfers_.Concern(id))
      units_.Erase(*unit);
  }
  came_or_went_.clear();
  came_or_went_in_.clear();
  if (removed_.size() > removed_limit_) {
    std::erase_if(removed_,
                  [this](const auto& each) { return units_.Find(each.second) == nullptr; });
    removed_limit_ = 2 * removed_.size() + 64;
  }
}

absl::StatusOr<ObjectTracker::Side> ObjectTracker::SideOf(detail::AnyRef ref) {
  const ChunkStore::Place place = chunks_.PlaceOf(Ref<ChunkStore>(ref));
  if (place.kind != ChunkStore::Place::Kind::kNone && objects_.Find(place.column) != nullptr) {
    const UnitId terrain = objects_.Find(place.column)->body->id;
    return place.kind == ChunkStore::Place::Kind::kBlockEntity
               ? Side{{terrain, Touch::Part::kCell, place.key}}
               : Side{{terrain, Touch::Part::kAll}};
  }
  if (const auto own = own_resources_.find(ref); own != own_resources_.end())
    return Side{{own->second, Touch::Part::kAll}};
  if (const SaveUnit* unit = units_.Of(ref)) return Side{{unit->id, Touch::Part::kAll}};
  if (entities_.Contains(Ref<EntityStore>(ref)) || entities_.any().IsReserved(ref))
    return Side{.entity = ref};
  if (resources_.Contains(Ref<WorldResources>(ref)))
    return Unavailable("a transfer names a resource that another server has");
  return NotFound("a transfer names something that is not in this world, or no longer");
}

}  // namespace worldkeep
