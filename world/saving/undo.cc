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

const detail::AnyHolder* Undo::Before(const SaveUnit& unit) {
  if (unit.kind != Kind::kTerrain || unit.saved) return unit.saved.get();
  SharedHolder& holder = stored_terrain_[unit.id];
  if (!holder) {
    const StoredObject stored{unit.host->address, {}, {}, *unit.host->stored.terrain};
    holder = Shared(stored.ToColumn(tracker_.schema()).value());  // it was loaded from these
  }
  return holder.get();
}

std::string Undo::Describe(const SaveUnit& unit, const Touch& at) {
  const Address address =
      unit.host != nullptr ? unit.host->address : Address::World(tracker_.world());
  if (unit.kind == Kind::kEntity) {
    const Holder<EntityStore> entity = Typed<EntityStore>(*tracker_.ValueOf(unit));
    const auto* id = entity.Get<UuidComponent>();
    return fmt::format("{}: entity {}", address.ToString(),
                       id == nullptr ? "without a UUID" : id->uuid.ToString());
  }
  if (at.part == Part::kSection) return fmt::format("{}: section {}", address.ToString(), at.key);
  if (at.part != Part::kCell) return address.ToString();
  const auto [x, y, z] = BlockInColumn(address.column, at.key);
  return fmt::format("{}: block entity at {} {} {}", address.ToString(), x, y, z);
}

void Undo::FindRefused(const SaveUnit& unit, std::map<Touch, absl::Status>& refused) {
  const SharedHolder now = tracker_.ValueOf(unit);
  if (!now) return;
  const std::vector<int32_t> sections =
      unit.kind == Kind::kTerrain ? unit.host->UnsavedSections() : std::vector<int32_t>();
  ForEachValue(unit.id, unit.kind, *now, sections,
               [&](const Touch& at, const detail::AnyHolder& holder) {
                 const Value value = holder.Encode(*at.component);
                 const absl::Status status = check_(unit.kind, *at.component, value);
                 if (status.ok()) return;
                 // What storage has may stay, whatever has been published since.
                 const detail::AnyHolder* stored =
                     unit.stored_in == nullptr ? nullptr : HolderAt(*Before(unit), at);
                 if (stored == nullptr || stored->Encode(*at.component) != value)
                   refused.emplace(at, At(Describe(unit, at), status));
               });
}

std::vector<absl::Status> Undo::RefusedValues(const std::vector<UnitId>& units) {
  std::map<Touch, absl::Status> refused;
  std::set<UnitId> seen;
  for (std::vector<UnitId> next = units; !next.empty();) {
    const UnitId id = next.back();
    next.pop_back();
    const SaveUnit* unit = tracker_.units().Find(id);
    if (unit == nullptr || !seen.insert(id).second) continue;
    FindRefused(*unit, refused);
    std::ranges::copy(tracker_.transfers().PartnersOf(id), std::back_inserter(next));
  }
  std::vector<Touch> touches;
  std::vector<absl::Status> messages;
  for (const auto& [touch, cause] : refused) {
    touches.push_back(touch);
    const bool linked = tracker_.transfers().Reach({touch}).size() > 1;
    messages.push_back(Invalid("{}; its unsaved change has been undone{}", MessageOf(cause),
                               linked ? ", and so has each transfer that it was part of" : ""));
  }
  if (!refused.empty()) Run(tracker_.transfers().Reach(std::move(touches)), {messages.front()});
  return messages;
}

void Undo::TransfersOf(const std::vector<UnitId>& units) {
  std::vector<Touch> touches;
  for (const UnitId id : units)
    std::ranges::copy(tracker_.transfers().TouchesOf(id), std::back_inserter(touches));
  Run(tracker_.transfers().Reach(std::move(touches)),
      {Aborted("the transfer that it was part of has been undone")});
}

void Undo::Letters(const std::vector<UnitId>& letters, const absl::Status& why) {
  std::vector<Touch> touches;
  touches.reserve(letters.size());
  for (const UnitId id : letters) touches.push_back({id, Part::kSelf});
  Run(tracker_.transfers().Reach(std::move(touches)), {why});
}

std::vector<Touch> Undo::TouchesOfAll(const TrackedObject& object) {
  std::vector<Touch> touches;
  for (const SaveUnit* unit : tracker_.UnitsOf(object))
    touches.push_back({unit->id, unit == object.body ? Part::kAll : Part::kSelf});
  return touches;
}

std::map<Address, TrackedObject*> Undo::AffectedBy(const TrackedObject& object) {
  std::map<Address, TrackedObject*> affected;
  for (const Touch& touch : tracker_.transfers().Reach(TouchesOfAll(object))) {
    const SaveUnit* unit = tracker_.units().Find(touch.unit);
    if (unit == nullptr) continue;
    for (TrackedObject* each : {unit->stored_in, unit->host}) {
      if (each != nullptr && each != &object) affected.emplace(each->address, each);
    }
  }
  return affected;
}

void Undo::Drop(TrackedObject& object, const absl::Status& why) {
  Run(tracker_.transfers().Reach(TouchesOfAll(object)), {why, &object});
  tracker_.Discard(object);
}

void Undo::ResetComponent(SaveUnit& unit, const Touch& at) {
  const detail::ComponentDefinition& component = *at.component;
  const detail::AnyHolder* before = Before(unit);
  const detail::AnyHolder* holder = before == nullptr ? nullptr : HolderAt(*before, at);
  const void* was = holder == nullptr ? nullptr : holder->Find(component);
  if (was != nullptr && unit.stored_in == nullptr &&
      !check_(unit.kind, component, holder->Encode(component)).ok())
    was = nullptr;
  std::any value = was == nullptr ? std::any() : component.ops->copy_out(was);
  if (was == nullptr && unit.kind == Kind::kResource) value = component.defaults;

  if (unit.kind != Kind::kTerrain && !unit.live()) {
    if (!unit.pending) return;  // it is gone
    auto pending = std::make_shared<detail::AnyHolder>(*unit.pending);
    if (value.has_value()) {
      pending->Put(component, std::move(value));
    } else {
      pending->Remove(component.name);
    }
    unit.pending = std::move(pending);
    return;
  }
  ChunkStore& chunks = tracker_.chunks();
  detail::AnyRef ref = unit.ref;
  if (unit.kind == Kind::kTerrain) {
    const ColumnPos column = unit.host->address.column;
    ref = (at.part == Part::kCell      ? chunks.BlockEntityAt(BlockInColumn(column, at.key))
           : at.part == Part::kSection ? chunks.SectionAt({column, at.key})
                                       : chunks.ColumnAt(column))
              .any();
  }
  detail::AnyStore& store = unit.kind == Kind::kTerrain ? chunks.any() : tracker_.StoreOf(unit);
  if (value.has_value()) {
    store.Put(ref, component, component.ops->address(value));
  } else {
    store.Remove(ref, component);
  }
}

void Undo::ResetEntity(SaveUnit& entity, const Reason& reason) {
  const bool goes_with_its_column =
      entity.host != nullptr && entity.host == reason.dropped &&
      (entity.stored_in == nullptr || entity.stored_in == entity.host);
  if (goes_with_its_column) return;
  if (entity.live()) tracker_.UnloadUnits({&entity});
  const bool comes_back = entity.stored_in != nullptr && entity.stored_in != reason.dropped;
  tracker_.placement().Attach(entity, comes_back ? entity.stored_in : nullptr);
  entity.pending = comes_back ? entity.saved : nullptr;
  if (comes_back) tracker_.LoadUnit(entity);
}

void Undo::InTerrain(SaveUnit& terrain, const std::vector<Touch>& touches) {
  TrackedObject& column = *terrain.host;
  const Holder<ChunkStore> before = Typed<ChunkStore>(*Before(terrain));
  if (std::ranges::count(touches, Part::kAll, &Touch::part) > 0)
    return tracker_.ReplaceTerrain(column, before);
  for (const Touch& touch : touches) {
    if (touch.component != nullptr) {
      const std::type_index type = touch.component->ops->type;
      if (type != typeid(ChunkColumn) && type != typeid(BlockComponentChunk))
        ResetComponent(terrain, touch);
    } else if (touch.part == Part::kCell) {
      const BlockPos at = BlockInColumn(column.address.column, touch.key);
      if (const absl::StatusOr<Cell> cell = ReadCell(before, at); cell.ok())
        tracker_.Restore(at, *cell);
    }
  }
}

void Undo::InUnit(SaveUnit& unit, const std::vector<Touch>& touches, const Reason& reason) {
  if (unit.kind == Kind::kSentLetter || unit.kind == Kind::kTakenLetter) {
    unit.delivery->Complete(reason.why);
    return tracker_.units().Erase(unit);
  }
  if (reason.dropped != nullptr && &unit == reason.dropped->body) return;
  tracker_.units().MarkChanged(unit);
  if (unit.kind == Kind::kTerrain) return InTerrain(unit, touches);
  if (unit.kind == Kind::kEntity && std::ranges::any_of(touches, IsWhole))
    return ResetEntity(unit, reason);

  std::set<Touch> components;
  std::ranges::copy_if(touches, std::inserter(components, components.end()), &Touch::component);
  if (std::ranges::count(touches, Part::kAll, &Touch::part) > 0) {
    for (const SharedHolder& holder : {tracker_.ValueOf(unit), unit.saved}) {
      if (!holder) continue;
      ForEachValue(unit.id, unit.kind, *holder, {}, [&](const Touch& at, const auto&) {
        const std::type_index type = at.component->ops->type;
        if (type != typeid(Transform) && type != typeid(UuidComponent)) components.insert(at);
      });
    }
  }
  for (const Touch& at : components) ResetComponent(unit, at);
}

void Undo::Run(const std::set<Touch>& touches, const Reason& reason) {
  tracker_.transfers().Forget(touches);
  std::map<UnitId, std::vector<Touch>> by_unit;
  for (const Touch& touch : touches) {
    if (touch.part != Part::kTie) by_unit[touch.unit].push_back(touch);
  }
  // Only a live column can be changed, so a pending one is loaded for that long.
  std::vector<TrackedObject*> reloaded;
  for (const auto& [id, its] : by_unit) {
    const SaveUnit* unit = tracker_.units().Find(id);
    if (unit == nullptr) continue;
    for (TrackedObject* each : {unit->stored_in, unit->host}) {
      if (each != nullptr && each != reason.dropped && each->is_column() && !each->live)
        tracker_.Enter(*reloaded.emplace_back(each));
    }
  }
  for (const auto& [id, its] : by_unit) {
    tracker_.Sync();
    if (SaveUnit* unit = tracker_.units().Find(id)) InUnit(*unit, its, reason);
  }
  tracker_.PlayBackAndSync();
  for (TrackedObject* column : reloaded) tracker_.Unload(*column);
}

}  // namespace worldkeep
