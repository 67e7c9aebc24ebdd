#include "worldkeep/chunks/internal/world/entity_homes.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/ecs/change_entities.h"

namespace worldkeep {

using Entity = Ref<EntityStore>;

EntityHomes::EntityHomes(const Schema& schema, EntityStore& entities, Residents& residents,
                         ProblemSink report)
    : types_(schema.types()),
      entities_(entities),
      residents_(residents),
      report_(std::move(report)),
      change_target_id_(ChangeTarget<EntityStore>::Type().definition().id) {}

EntityHomes::Home& EntityHomes::EntryOf(Entity ref) {
  if (ref.any().index >= homes_.size()) homes_.resize(ref.any().index + 1);
  return homes_[ref.any().index];
}

Resident* EntityHomes::HomeOf(Entity ref) const {
  const uint32_t index = ref.any().index;
  return entities_.Contains(ref) && index < homes_.size() ? homes_[index].resident : nullptr;
}

void EntityHomes::Attach(Entity ref, Resident& home) {
  Home& entry = EntryOf(ref);
  if (entry.resident != nullptr) entry.resident->entities.erase(entry.rank);
  entry.resident = &home;
  entry.rank = next_rank_++;
  home.entities.emplace_hint(home.entities.end(), entry.rank, ref);
}

void EntityHomes::Forget(Entity ref) {
  if (ref.any().index >= homes_.size()) return;
  const Home entry = std::exchange(EntryOf(ref), {});
  if (entry.resident != nullptr) entry.resident->entities.erase(entry.rank);
  if (entry.strayed_into) strays_.erase(ref);
}

void EntityHomes::Removed(Entity ref) {
  if (Resident* home = HomeOf(ref)) {
    home->dirty = true;
    const UuidComponent* id = entities_.Get(ref, types_.uuid);
    if (id != nullptr) removed_from_[id->uuid] = home->address.column;
  }
  Forget(ref);
}

void EntityHomes::Move(Entity ref, Resident& to) {
  Resident* from = HomeOf(ref);
  if (const UuidComponent* id = entities_.Get(ref, types_.uuid); from == nullptr && id != nullptr) {
    const auto removed = removed_from_.find(id->uuid);
    if (removed != removed_from_.end()) from = residents_.Find(removed->second);
  }
  Residents::Join(from != nullptr ? *from : to, to);
  Attach(ref, to);
}

void EntityHomes::Settle(Entity ref) {
  Resident* home = HomeOf(ref);
  if (home != nullptr && (home->is_player() || !home->live)) return;
  if (entities_.Get(ref, types_.unsaved) != nullptr ||
      entities_.any().Find(ref.any(), change_target_id_) != nullptr) {
    return Forget(ref);
  }
  const Transform* transform = entities_.Get(ref, types_.transform);
  const auto column = transform == nullptr ? std::nullopt : ColumnOfPoint(transform->position);
  Home& entry = EntryOf(ref);
  Resident* target = home;
  if (column && (home == nullptr || home->address.column != *column)) {
    target = residents_.Find(*column);
    if (target == nullptr || !target->live || !target->takes_entities) {
      strays_.insert(ref);
      if (std::exchange(entry.strayed_into, column) != column) wanted_.push_back(*column);
      Resident* host = home == nullptr ? residents_.NearestHost(*column) : nullptr;
      if (host != nullptr) Move(ref, *host);
      return;
    }
    Move(ref, *target);
  }
  if (std::exchange(entry.strayed_into, std::nullopt)) strays_.erase(ref);
  const bool has_saved =
      entities_.any().ArchetypeOf(ref.any())->has_saved() || !entities_.Kept(ref).empty();
  if (target == nullptr && has_saved && !std::exchange(entry.reported, true)) {
    placeless_.push_back(ref);
  }
}

void EntityHomes::Update(const std::vector<detail::AnyRef>& changed) {
  for (const detail::AnyRef ref : changed) {
    if (Resident* home = HomeOf(Entity(ref))) home->dirty = true;
    Settle(Entity(ref));
  }
  if (std::exchange(column_arrived_, false)) {
    for (const Entity ref : std::vector(strays_.begin(), strays_.end())) Settle(ref);
  }
  if (const std::vector<Entity> placeless = std::exchange(placeless_, {}); !placeless.empty()) {
    report_(
        Refused("{} and {} more cannot be saved, as they stand in no column: give each a "
                "Transform within the world, or the tag Unsaved",
                entities_.Describe(placeless.front()), placeless.size() - 1));
  }
}

absl::Status EntityHomes::CheckAllHoused() const {
  for (const Entity ref : strays_) {
    if (HomeOf(ref) != nullptr) continue;
    return Refused("{} cannot be saved: no column is loaded", entities_.Describe(ref));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
