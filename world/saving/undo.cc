#include "world/saving/undo.h"

#include <algorithm>

#include "util/errors.h"

namespace worldkeep {
namespace {

using Kind = SaveUnit::Kind;
using Part = Touch::Part;

bool IsWhole(const Touch& touch) {
  return touch.part == Part::kArrival || (touch.part == Part::kSelf && touch.component == nullptr);
}

}  // namespace

const detail::AnyHolder* Undo::Before(const SaveUnit& piece) {
  if (piece.kind != Kind::kTerrain || piece.saved) return piece.saved.get();
  SharedHolder& holder = stored_terrain_[piece.id];
  if (!holder) {
    const StoredObject stored{piece.home->address, {}, {}, *piece.home->stored.terrain};
    holder = Shared(stored.ToColumn(keeper_.schema()).value());  // it was loaded from these
  }
  return holder.get();
}

std::string Undo::Describe(const SaveUnit& piece, const Touch& at) {
  const Address address =
      piece.home != nullptr ? piece.home->address : Address::World(keeper_.world());
  if (piece.kind == Kind::kEntity) {
    const Holder<EntityStore> entity = Typed<EntityStore>(*keeper_.ValueOf(piece));
    const auto* id = entity.Get<UuidComponent>();
    return fmt::format("{}: entity {}", address.ToString(),
                       id == nullptr ? "without a UUID" : id->uuid.ToString());
  }
  if (at.part == Part::kSection) return fmt::format("{}: section {}", address.ToString(), at.key);
  if (at.part != Part::kCell) return address.ToString();
  const auto [x, y, z] = BlockInColumn(address.column, at.key);
  return fmt::format("{}: block entity at {} {} {}", address.ToString(), x, y, z);
}

void Undo::FindRefused(const SaveUnit& piece, std::map<Touch, absl::Status>& refused) {
  const SharedHolder now = keeper_.ValueOf(piece);
  if (!now) return;
  const std::vector<int32_t> sections =
      piece.kind == Kind::kTerrain ? piece.home->UnsavedSections() : std::vector<int32_t>();
  ForEachValue(
      piece.id, piece.kind, *now, sections, [&](const Touch& at, const detail::AnyHolder& holder) {
        const Value value = holder.Encode(*at.component);
        const absl::Status status = check_(piece.kind, *at.component, value);
        if (status.ok()) return;
        // What storage has may stay, whatever has been published since.
        const detail::AnyHolder* stored =
            piece.stored_in == nullptr ? nullptr : HolderAt(piece.kind, *Before(piece), at);
        if (stored == nullptr || stored->Encode(*at.component) != value)
          refused.emplace(at, At(Describe(piece, at), status));
      });
}

std::vector<absl::Status> Undo::RefusedValues(const std::vector<PieceId>& pieces) {
  std::map<Touch, absl::Status> refused;
  std::set<PieceId> seen;
  for (std::vector<PieceId> next = pieces; !next.empty();) {
    const PieceId id = next.back();
    next.pop_back();
    const SaveUnit* piece = keeper_.pieces().Find(id);
    if (piece == nullptr || !seen.insert(id).second) continue;
    FindRefused(*piece, refused);
    std::ranges::copy(keeper_.transfers().PartnersOf(id), std::back_inserter(next));
  }
  std::vector<Touch> touches;
  std::vector<absl::Status> messages;
  for (const auto& [touch, cause] : refused) {
    touches.push_back(touch);
    const bool linked = keeper_.transfers().Reach({touch}).size() > 1;
    messages.push_back(Invalid("{}; its unsaved change has been undone{}", MessageOf(cause),
                               linked ? ", and so has each transfer that it was part of" : ""));
  }
  if (!refused.empty()) Run(keeper_.transfers().Reach(std::move(touches)), {messages.front()});
  return messages;
}

void Undo::TransfersOf(const std::vector<PieceId>& pieces) {
  std::vector<Touch> touches;
  for (const PieceId id : pieces)
    std::ranges::copy(keeper_.transfers().TouchesOf(id), std::back_inserter(touches));
  Run(keeper_.transfers().Reach(std::move(touches)),
      {Aborted("the transfer that it was part of has been undone")});
}

void Undo::Letters(const std::vector<PieceId>& letters, const absl::Status& why) {
  std::vector<Touch> touches;
  touches.reserve(letters.size());
  for (const PieceId id : letters) touches.push_back({id, Part::kSelf});
  Run(keeper_.transfers().Reach(std::move(touches)), {why});
}

std::vector<Touch> Undo::TouchesOfAll(const TrackedObject& resident) {
  std::vector<Touch> touches;
  for (const SaveUnit* piece : keeper_.PiecesOf(resident))
    touches.push_back({piece->id, piece == resident.body ? Part::kAll : Part::kSelf});
  return touches;
}

std::vector<TrackedObject*> Undo::AffectedBy(const TrackedObject& resident) {
  std::map<Address, TrackedObject*> affected;
  for (const Touch& touch : keeper_.transfers().Reach(TouchesOfAll(resident))) {
    const SaveUnit* piece = keeper_.pieces().Find(touch.piece);
    if (piece == nullptr) continue;
    for (TrackedObject* each : {piece->stored_in, piece->home}) {
      if (each != nullptr && each != &resident) affected.emplace(each->address, each);
    }
  }
  std::vector<TrackedObject*> list;
  list.reserve(affected.size());
  for (const auto& [address, each] : affected) list.push_back(each);
  return list;
}

void Undo::Drop(TrackedObject& resident, const absl::Status& why) {
  Run(keeper_.transfers().Reach(TouchesOfAll(resident)), {why, &resident});
  keeper_.Discard(resident);
}

void Undo::ResetComponent(SaveUnit& piece, const Touch& at) {
  const detail::ComponentDefinition& component = *at.component;
  const detail::AnyHolder* before = Before(piece);
  const detail::AnyHolder* holder = before == nullptr ? nullptr : HolderAt(piece.kind, *before, at);
  const void* was = holder == nullptr ? nullptr : holder->Find(component);
  if (was != nullptr && piece.stored_in == nullptr &&
      !check_(piece.kind, component, holder->Encode(component)).ok())
    was = nullptr;
  std::any value = was == nullptr ? std::any() : component.ops->copy_out(was);
  if (was == nullptr && piece.kind == Kind::kResource) value = component.defaults;

  if (piece.kind != Kind::kTerrain && !piece.live()) {
    if (!piece.parked) return;  // it is gone
    auto parked = std::make_shared<detail::AnyHolder>(*piece.parked);
    if (value.has_value()) {
      parked->Put(component, std::move(value));
    } else {
      parked->Remove(component.name);
    }
    piece.parked = std::move(parked);
    return;
  }
  ChunkStore& chunks = keeper_.chunks();
  detail::AnyRef ref = piece.ref;
  if (piece.kind == Kind::kTerrain) {
    const ColumnPos column = piece.home->address.column;
    ref = (at.part == Part::kCell      ? chunks.BlockEntityAt(BlockInColumn(column, at.key))
           : at.part == Part::kSection ? chunks.SectionAt({column, at.key})
                                       : chunks.ColumnAt(column))
              .any();
  }
  detail::AnyStore& store = piece.kind == Kind::kTerrain ? chunks.any() : keeper_.StoreOf(piece);
  if (value.has_value()) {
    store.Put(ref, component, component.ops->address(value));
  } else {
    store.Remove(ref, component);
  }
}

void Undo::ResetEntity(SaveUnit& entity, const Reason& reason) {
  const bool goes_with_its_column =
      entity.home != nullptr && entity.home == reason.dropped &&
      (entity.stored_in == nullptr || entity.stored_in == entity.home);
  if (goes_with_its_column) return;
  if (entity.live()) keeper_.Park({&entity});
  const bool comes_back = entity.stored_in != nullptr && entity.stored_in != reason.dropped;
  keeper_.homes().Attach(entity, comes_back ? entity.stored_in : nullptr);
  entity.parked = comes_back ? entity.saved : nullptr;
  if (comes_back) keeper_.Unpark(entity);
}

void Undo::InTerrain(SaveUnit& terrain, const std::vector<Touch>& touches) {
  TrackedObject& column = *terrain.home;
  const Holder<ChunkStore> before = Typed<ChunkStore>(*Before(terrain));
  if (std::ranges::count(touches, Part::kAll, &Touch::part) > 0)
    return keeper_.ReplaceTerrain(column, before);
  for (const Touch& touch : touches) {
    if (touch.component != nullptr) {
      const std::type_index type = touch.component->ops->type;
      if (type != typeid(ChunkColumn) && type != typeid(BlockComponentChunk))
        ResetComponent(terrain, touch);
    } else if (touch.part == Part::kCell) {
      const BlockPos at = BlockInColumn(column.address.column, touch.key);
      if (const absl::StatusOr<Cell> cell = ReadCell(before, at); cell.ok())
        keeper_.chunks().Restore(at, *cell);
    }
  }
}

void Undo::InPiece(SaveUnit& piece, const std::vector<Touch>& touches, const Reason& reason) {
  if (piece.kind == Kind::kSentLetter || piece.kind == Kind::kTakenLetter) {
    piece.errand->Complete(reason.why);
    return keeper_.pieces().Erase(piece);
  }
  if (reason.dropped != nullptr && &piece == reason.dropped->body) return;
  keeper_.pieces().MarkChanged(piece);
  if (piece.kind == Kind::kTerrain) return InTerrain(piece, touches);
  if (piece.kind == Kind::kEntity && std::ranges::any_of(touches, IsWhole))
    return ResetEntity(piece, reason);

  std::set<Touch> components;
  std::ranges::copy_if(touches, std::inserter(components, components.end()), &Touch::component);
  if (std::ranges::count(touches, Part::kAll, &Touch::part) > 0) {
    for (const SharedHolder& holder : {keeper_.ValueOf(piece), piece.saved}) {
      if (!holder) continue;
      ForEachValue(piece.id, piece.kind, *holder, {}, [&](const Touch& at, const auto&) {
        const std::type_index type = at.component->ops->type;
        if (type != typeid(Transform) && type != typeid(UuidComponent)) components.insert(at);
      });
    }
  }
  for (const Touch& at : components) ResetComponent(piece, at);
}

void Undo::Run(const std::set<Touch>& touches, const Reason& reason) {
  keeper_.transfers().Forget(touches);
  std::map<PieceId, std::vector<Touch>> by_piece;
  for (const Touch& touch : touches) {
    if (touch.part != Part::kTie) by_piece[touch.piece].push_back(touch);
  }
  // A parked column is changed as a live one is, so it is loaded for that long.
  std::vector<TrackedObject*> woken;
  for (const auto& [id, its] : by_piece) {
    const SaveUnit* piece = keeper_.pieces().Find(id);
    if (piece == nullptr) continue;
    for (TrackedObject* each : {piece->stored_in, piece->home}) {
      if (each != nullptr && each != reason.dropped && each->is_column() && !each->live)
        keeper_.Enter(*woken.emplace_back(each));
    }
  }
  for (const auto& [id, its] : by_piece) {
    keeper_.Sync();
    if (SaveUnit* piece = keeper_.pieces().Find(id)) InPiece(*piece, its, reason);
  }
  keeper_.PlayBack();
  keeper_.Sync();
  for (TrackedObject* column : woken) keeper_.Unload(*column);
}

}  // namespace worldkeep
