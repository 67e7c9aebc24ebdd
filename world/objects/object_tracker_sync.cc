// The calls of a Keeper that follow what the game does to the stores.
#include <algorithm>

#include "world/objects/object_tracker.h"
#include "util/errors.h"
#include "worldkeep/ecs/change_entities.h"

namespace worldkeep {

bool ObjectTracker::IsSaved(Ref<EntityStore> ref) const {
  return entities_.Get(ref, types().unsaved) == nullptr &&
         entities_.Get(ref, ChangeTarget<EntityStore>::Type()) == nullptr;
}

void ObjectTracker::NoteExistence(SaveUnit& piece) {
  pieces_.MarkChanged(piece);
  came_or_went_.push_back({piece.id, Touch::Part::kSelf});
  if (piece.kind != SaveUnit::Kind::kEntity) return;
  const Transform* transform = entities_.Get(Ref<EntityStore>(piece.ref), types().transform);
  if (const auto column = transform == nullptr ? std::nullopt : ColumnOfPoint(transform->position))
    came_or_went_in_.emplace(*column, piece.id);
}

// One that was taken out as a holder, and is put back, is the piece that it was.
SaveUnit& ObjectTracker::Track(Ref<EntityStore> ref) {
  SaveUnit* piece = nullptr;
  if (const UuidComponent* id = entities_.Get(ref, types().uuid)) {
    if (const auto removed = removed_.extract(id->uuid)) piece = pieces_.Find(removed.mapped());
  }
  if (piece == nullptr || piece->live() || piece->home != nullptr) {
    piece = &pieces_.Add(SaveUnit::Kind::kEntity);
    piece->saved = Shared(*entities_.Copy(ref));
  }
  pieces_.Bind(*piece, ref.any());
  NoteExistence(*piece);
  return *piece;
}

// A player that the game loaded and added by itself is saved as a player too, without a claim.
void ObjectTracker::AdoptPlayer(Ref<EntityStore> ref) {
  if (pieces_.Of(ref.any()) != nullptr) return;
  const Address address = Address::Player(entities_.Get(ref, types().uuid)->uuid, options_.group);
  TrackedObject* player = residents_.Find(address);
  if (player != nullptr && (player->live || player->body->errand)) {
    entities_.Put(ref, types().unsaved);
    return options_.on_problem(
        Exists("{}: was added twice, and only the first is saved", address.ToString()));
  }
  if (player == nullptr) {
    player = &AddWhole(address, *entities_.Get(ref, types().player_revision), {}, {},
                       Shared(*entities_.Copy(ref)), false);
  }
  player->live = true;
  pieces_.Bind(*player->body, ref.any());
  pieces_.MarkChanged(*player->body);
}

void ObjectTracker::Removing(Ref<EntityStore> ref) {
  SaveUnit* piece = pieces_.Of(ref.any());
  if (piece == nullptr) return;
  removed_refs_[ref.any()] = piece->id;
  if (piece->kind == SaveUnit::Kind::kPlayer) {
    pieces_.MarkChanged(*piece);
    piece->parked = ValueOf(*piece);
    piece->home->live = false;
    player_parked_ = true;
  } else {
    NoteExistence(*piece);
    homes_.ForgetStray(*piece);
    homes_.Attach(*piece, nullptr);
    if (const UuidComponent* id = entities_.Get(ref, types().uuid)) removed_[id->uuid] = piece->id;
  }
  pieces_.Unbind(*piece);
}

SaveUnit* ObjectTracker::PieceOf(detail::AnyRef entity) {
  if (SaveUnit* piece = pieces_.Of(entity)) return piece;
  const auto removed = removed_refs_.find(entity);
  return removed == removed_refs_.end() ? nullptr : pieces_.Find(removed->second);
}

void ObjectTracker::SyncChunks(std::vector<Touch>* touches, const SaveUnit* cause) {
  using Kind = ChunkStore::Place::Kind;
  const ChunkStore::Edits edits = chunks_.TakeEdits();
  const auto touch = [&](ColumnPos position, Touch::Part part, int32_t key,
                         const detail::ComponentDefinition* component) {
    const TrackedObject* column = touches == nullptr ? nullptr : residents_.Find(position);
    if (column != nullptr) touches->push_back({column->body->id, part, key, component});
  };
  for (const auto [kind, position, key] : edits.parts) {
    TrackedObject& column = *residents_.Find(position);
    column.touched = true;
    pieces_.MarkChanged(*column.body);
    if (kind == Kind::kSection) column.unsaved_sections[key] = column.body->version;
    if (cause != nullptr)
      touch(position, Touch::Part::kTie, static_cast<int32_t>(cause->id), nullptr);
  }
  TickChanges& feed = feed_.next();
  for (const auto& [place, component] : edits.components) {
    const Touch::Part part = place.kind == Kind::kColumn    ? Touch::Part::kSelf
                             : place.kind == Kind::kSection ? Touch::Part::kSection
                                                            : Touch::Part::kCell;
    touch(place.column, part, place.key, component);
    if (place.kind == Kind::kBlockEntity) {
      feed.block_entities.push_back(BlockInColumn(place.column, place.key));
    } else if (place.kind == Kind::kSection && (component == &types().block.definition() ||
                                                component == &types().fluid.definition())) {
      feed.sections.push_back({place.column, place.key});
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
  std::ranges::copy(edits.cells, std::back_inserter(feed.cells));
  std::ranges::copy(edits.block_entities, std::back_inserter(feed.block_entities));
}

void ObjectTracker::SyncEntities(std::vector<Touch>* touches, bool with_moves) {
  for (const detail::AnyRef any : entities_.TakeChanged()) {
    const Ref<EntityStore> ref(any);
    SaveUnit* piece = pieces_.Of(any);
    if (piece != nullptr) pieces_.MarkMoved(*piece);
    if (piece != nullptr && piece->kind == SaveUnit::Kind::kPlayer) continue;
    if (!IsSaved(ref)) {
      Removing(ref);
      continue;
    }
    if (piece == nullptr) {
      if (!entities_.any().ArchetypeOf(any)->has_saved() && entities_.Kept(ref).empty()) continue;
      piece = &Track(ref);
    }
    homes_.Settle(*piece);
  }
  const detail::ComponentDefinition* transform = &types().transform.definition();
  for (const auto& [ref, component] : entities_.any().TakeComponentChanges()) {
    feed_.next().entities.changed.push_back({Ref<EntityStore>(ref), component->name});
    SaveUnit* piece = component == transform && !with_moves ? nullptr : PieceOf(ref);
    if (piece == nullptr || component == &types().uuid.definition()) continue;
    pieces_.MarkChanged(*piece);
    if (touches != nullptr) touches->push_back({piece->id, Touch::Part::kSelf, 0, component});
  }
  homes_.Finish();
}

void ObjectTracker::SyncResources(std::vector<Touch>* touches) {
  for (const auto& [ref, component] : resources_.any().TakeComponentChanges()) {
    const auto own = own_resources_.find(ref);
    if (own == own_resources_.end()) continue;
    pieces_.MarkChanged(*pieces_.Find(own->second));
    feed_.next().resources.emplace_back(component->name);
    if (touches != nullptr) touches->push_back({own->second, Touch::Part::kSelf, 0, component});
  }
}

void ObjectTracker::AddTouchesOf(const ClientId& party, const std::vector<Touch>& touches,
                          std::vector<Touch>& to) {
  SaveUnit* piece = party.part.piece != 0 ? pieces_.Find(party.part.piece) : PieceOf(party.entity);
  if (piece == nullptr) return;  // it is not saved
  const size_t before = to.size();
  const bool is_cell = party.part.part == Touch::Part::kCell;
  for (const Touch& touch : std::ranges::equal_range(touches, piece->id, {}, &Touch::piece)) {
    if (!is_cell || (touch.part == Touch::Part::kCell && touch.key == party.part.key))
      to.push_back(touch);
  }
  if (piece->kind == SaveUnit::Kind::kTerrain && !is_cell) {
    for (auto [each, end] = came_or_went_in_.equal_range(piece->home->address.column); each != end;
         ++each)
      to.push_back({each->second, Touch::Part::kSelf});
  }
  if (to.size() == before) to.push_back(is_cell ? party.part : Touch{piece->id, Touch::Part::kAll});
}

void ObjectTracker::Link(const std::vector<Touch>& touches) {
  for (const Touch& touch : touches) {
    SaveUnit* piece = pieces_.Find(touch.piece);
    if (piece == nullptr) continue;
    pieces_.MarkChanged(*piece);
    // Even one that stands nowhere has to be saved with the other side.
    if (piece->kind == SaveUnit::Kind::kEntity && piece->live() && piece->home == nullptr)
      homes_.Attach(*piece, residents_.NearestHost({}));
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

  std::erase_if(declared_, [&](const std::pair<ClientId, ClientId>& transfer) {
    const auto waits = [this](const ClientId& party) {
      return entities_.any().IsReserved(party.entity);
    };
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
    SaveUnit* piece = pieces_.Find(id);
    if (piece != nullptr && !piece->live() && piece->home == nullptr &&
        piece->stored_in == nullptr && !piece->saving && !transfers_.Concern(id))
      pieces_.Erase(*piece);
  }
  came_or_went_.clear();
  came_or_went_in_.clear();
  if (removed_.size() > removed_limit_) {
    std::erase_if(removed_,
                  [this](const auto& each) { return pieces_.Find(each.second) == nullptr; });
    removed_limit_ = 2 * removed_.size() + 64;
  }
}

absl::StatusOr<ObjectTracker::ClientId> ObjectTracker::PartyOf(detail::AnyRef ref) {
  const ChunkStore::Place place = chunks_.PlaceOf(Ref<ChunkStore>(ref));
  if (place.kind != ChunkStore::Place::Kind::kNone && residents_.Find(place.column) != nullptr) {
    const PieceId terrain = residents_.Find(place.column)->body->id;
    return place.kind == ChunkStore::Place::Kind::kBlockEntity
               ? ClientId{{terrain, Touch::Part::kCell, place.key}}
               : ClientId{{terrain, Touch::Part::kAll}};
  }
  if (const auto own = own_resources_.find(ref); own != own_resources_.end())
    return ClientId{{own->second, Touch::Part::kAll}};
  if (const SaveUnit* piece = pieces_.Of(ref)) return ClientId{{piece->id, Touch::Part::kAll}};
  if (entities_.Contains(Ref<EntityStore>(ref)) || entities_.any().IsReserved(ref))
    return ClientId{.entity = ref};
  if (resources_.Contains(Ref<WorldResources>(ref)))
    return Unavailable("a transfer names a resource that another server has");
  return NotFound("a transfer names something that is not in this world, or no longer");
}

void ObjectTracker::DeclareTransfer(const ClientId& a, const ClientId& b) { declared_.emplace(a, b); }

}  // namespace worldkeep
