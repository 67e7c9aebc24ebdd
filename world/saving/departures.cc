#include "world/saving/departures.h"

#include <algorithm>

#include "chunks/column_access.h"
#include "chunks/names.h"
#include "util/errors.h"

namespace worldkeep {

Future<Done> Departures::Move(Ref<EntityStore> ref, std::string world, const Transform& to) {
  const std::optional<ColumnPos> column = ColumnOfPoint(to.position);
  absl::Status status = CheckName("world", world);
  if (!column) status.Update(Invalid("the place to move to is not within the world"));
  if (!tracker_.entities().any().IsReserved(ref.any()))
    status.Update(tracker_.entities().any().CheckContains(ref.any()));
  if (!column || !status.ok()) return Future<Done>::Ready(status);
  if (world == tracker_.world()) {
    tracker_.entities().Put(ref, tracker_.types().transform, to);
    return Future<Done>::Ready(Done());
  }
  const auto promise = std::make_shared<detail::FutureState<Done>>();
  moves_.push_back({ref, Address::Column(std::move(world), *column), to, promise});
  return Future<Done>(promise);
}

Departures::Children Departures::FindChildren() {
  Children children;
  EntityStore& entities = tracker_.entities();
  entities.Select(tracker_.types().parent).ForEach([&](Ref<EntityStore> ref, const Parent& link) {
    if (const Ref<EntityStore> parent = entities.Resolve(link.entity))
      children.emplace(parent, ref);
  });
  return children;
}

std::vector<SaveUnit*> Departures::FamilyOf(SaveUnit& unit, const Children& children) {
  std::vector<Ref<EntityStore>> refs = {Ref<EntityStore>(unit.ref)};
  std::vector<SaveUnit*> family;
  for (size_t i = 0; i < refs.size(); ++i) {
    if (SaveUnit* member = tracker_.units().Of(refs[i].any())) family.push_back(member);
    for (auto [each, end] = children.equal_range(refs[i]); each != end; ++each) {
      if (each->second != refs.front()) refs.push_back(each->second);  // parents may form a cycle
    }
  }
  return family;
}

SharedHolder Departures::Moved(const SaveUnit& unit, const PendingMove& move,
                               std::optional<Vector3> by) const {
  const Schema& schema = tracker_.schema();
  Holder<EntityStore> holder = Typed<EntityStore>(*unit.pending);
  if (!by) {
    holder.Put(schema.types().transform, move.to);
  } else if (auto* transform = holder.Get<Transform>()) {
    transform->position = transform->position + *by;
  }
  if (unit.kind != SaveUnit::Kind::kPlayer) return Shared(std::move(holder));
  holder.Put(schema.types().current_world, {move.column.owner});
  Document encoded = holder.Encode();
  Value* as_hytale_has_it = ValueAt(encoded, "Components.Player.PlayerData.World");
  if (as_hytale_has_it == nullptr) return Shared(std::move(holder));
  *as_hytale_has_it = move.column.owner;
  return Shared(Holder<EntityStore>::Decode(schema.entities(), encoded).value());
}

void Departures::Depart(const std::vector<SaveUnit*>& family, const Address& column,
                        const PendingMove* move, std::vector<UnitId>& departed) {
  // The game's removal systems must not take effect before the deliveries are set.
  const detail::AnyStore::Lock lock(tracker_.entities().any());
  const Transform* from =
      tracker_.entities().Get(Ref<EntityStore>(family.front()->ref), tracker_.types().transform);
  const Vector3 by =
      move == nullptr || from == nullptr ? Vector3() : move->to.position - from->position;
  tracker_.UnloadUnits(family);
  std::vector<Touch> ties;
  for (SaveUnit* unit : family) {
    const bool first = unit == family.front();
    Delivery delivery{.address = column, .holder = unit->pending};
    if (move != nullptr) {
      delivery.holder = Moved(*unit, *move, first ? std::nullopt : std::optional(by));
      if (first) delivery.promise = move->promise;
    }
    unit->delivery = std::make_shared<const Delivery>(std::move(delivery));
    if (unit->kind == SaveUnit::Kind::kPlayer) unit->host->live = false;
    tracker_.units().MarkChanged(*unit);
    ties.push_back({unit->id, Touch::Part::kTie});
    departed.push_back(unit->id);
  }
  tracker_.transfers().Link(ties);
}

std::vector<UnitId> Departures::Take(bool again) {
  std::vector<UnitId> departed;
  const std::vector<UnitId> departing = tracker_.placement().TakeDeparting();
  if (moves_.empty() && departing.empty()) return departed;
  const Children children = FindChildren();
  for (const PendingMove& move : std::exchange(moves_, {})) {
    tracker_.Sync();
    SaveUnit* unit = tracker_.units().Of(move.ref.any());
    if (move.promise->stop().stop_requested()) {
      move.promise->Complete(absl::CancelledError("the move was cancelled"));
    } else if (unit == nullptr) {
      move.promise->Complete(
          NotFound("the entity has left this world, or is one that is not saved"));
    } else {
      Depart(FamilyOf(*unit, children), move.column, &move, departed);
    }
  }
  // The game may have moved or removed it.
  const auto still_unplaced = [this](const SaveUnit* unit) {
    return unit != nullptr && unit->unplaced_in &&
           tracker_.objects().Find(*unit->unplaced_in) == nullptr;
  };
  for (const UnitId id : departing) {
    SaveUnit* unit = tracker_.units().Find(id);
    if (!still_unplaced(unit) || (unit->departure_failed && !again)) continue;
    const Ref<EntityStore> ref(unit->ref);
    const ColumnPos to = unit->unplaced_in.value_or(ColumnPos());
    // A child goes with its parent, and a mount stays with its rider.
    const Parent* link = tracker_.entities().Get(ref, tracker_.types().parent);
    if (link != nullptr && tracker_.entities().Resolve(link->entity)) continue;
    if (std::ranges::count(FamilyOf(*unit, children), SaveUnit::Kind::kPlayer, &SaveUnit::kind) > 0)
      continue;
    if (tracker_.options().on_leave && !tracker_.options().on_leave(ref, to)) continue;
    tracker_.Sync();
    unit = tracker_.units().Find(id);
    if (still_unplaced(unit) && unit->unplaced_in == to)
      Depart(FamilyOf(*unit, children), tracker_.AddressOf(to), nullptr, departed);
  }
  return departed;
}

void Departures::Return(SaveUnit& unit, const absl::Status& why) {
  std::exchange(unit.delivery, nullptr)->Complete(why);
  if (unit.kind == SaveUnit::Kind::kPlayer) return tracker_.Enter(*unit.host);
  if (unit.host != nullptr && !unit.host->live) return;
  const detail::AnyStore::Lock lock(tracker_.entities().any());  // until it is placed
  tracker_.LoadUnit(unit);
  tracker_.placement().Place(unit);
  unit.departure_failed = unit.unplaced_in.has_value();
}

void Departures::Cancel(const absl::Status& why) {
  for (const PendingMove& move : std::exchange(moves_, {})) move.promise->Complete(why);
}

}  // namespace worldkeep
