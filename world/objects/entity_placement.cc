#include "world/objects/entity_placement.h"

#include "util/errors.h"

namespace worldkeep {

using Entity = Ref<EntityStore>;

EntityPlacement::EntityPlacement(const Schema& schema, EntityStore& entities,
                                 TrackedObjects& objects, SaveUnits& units, ProblemSink report)
    : types_(schema.types()),
      entities_(entities),
      objects_(objects),
      units_(units),
      report_(std::move(report)) {}

std::optional<ColumnPos> EntityPlacement::ColumnUnder(detail::AnyRef entity) const {
  const Transform* transform = entities_.Get(Entity(entity), types_.transform);
  return transform == nullptr ? std::nullopt : ColumnOfPoint(transform->position);
}

void EntityPlacement::Attach(SaveUnit& entity, TrackedObject* host) {
  if (entity.host != nullptr) entity.host->entities.erase(entity.rank);
  entity.host = host;
  if (host == nullptr) return;
  entity.host_at = host->address.column;
  entity.rank = next_rank_++;
  host->entities.emplace_hint(host->entities.end(), entity.rank, &entity);
  hostless_.erase(entity.id);
}

void EntityPlacement::ForgetUnplaced(SaveUnit& entity) {
  const std::optional<ColumnPos> column = std::exchange(entity.unplaced_in, std::nullopt);
  if (!column) return;
  entity.departure_failed = false;
  hostless_.erase(entity.id);
  std::set<UnitId>& ids = unplaced_.at(*column).ids;
  ids.erase(entity.id);
  if (ids.empty()) unplaced_.erase(*column);
}

void EntityPlacement::Place(SaveUnit& entity) {
  const auto column = ColumnUnder(entity.ref);
  if (entity.host != nullptr && entity.host_at == column) return ForgetUnplaced(entity);
  if (entity.host != nullptr && !entity.host->live) return;
  if (!column) {
    ForgetUnplaced(entity);
    if (entity.host == nullptr && !std::exchange(entity.reported, true))
      in_no_column_.emplace_back(entity.ref);
    return;
  }
  TrackedObject* target = objects_.Find(*column);
  if (target != nullptr && target->live && target->takes_entities) {
    ForgetUnplaced(entity);
  } else {
    if (entity.unplaced_in != column) {
      ForgetUnplaced(entity);
      entity.unplaced_in = column;
      unplaced_[*column].ids.insert(entity.id);
      wanted_.push_back(*column);
    }
    if (entity.host != nullptr) return;
    hostless_.insert(entity.id);
    target = objects_.NearestHost(*column);
    if (target == nullptr) return;
  }
  Attach(entity, target);
  units_.MarkMoved(entity);
}

void EntityPlacement::Finish() {
  std::set<UnitId> again = arrived_.empty() ? std::set<UnitId>() : hostless_;
  for (const ColumnPos position : std::exchange(arrived_, {})) {
    const auto unplaced = unplaced_.find(position);
    if (unplaced != unplaced_.end())
      again.insert(unplaced->second.ids.begin(), unplaced->second.ids.end());
  }
  for (const UnitId id : again) Place(*units_.Find(id));
  if (const std::vector<Entity> in_no_column = std::exchange(in_no_column_, {});
      !in_no_column.empty()) {
    report_(FailedPrecondition(
        "{} and {} more cannot be saved, as they stand in no column: give each a "
        "Transform within the world, or the tag Unsaved",
        entities_.Describe(in_no_column.front()), in_no_column.size() - 1));
  }
}

void EntityPlacement::NoteForeign(ColumnPos position) {
  const auto unplaced = unplaced_.find(position);
  if (unplaced != unplaced_.end()) has_departing_ = unplaced->second.foreign = true;
}

std::vector<UnitId> EntityPlacement::TakeDeparting() {
  has_departing_ = false;
  std::vector<UnitId> departing;
  for (const auto& [position, unplaced] : unplaced_) {
    if (unplaced.foreign && objects_.Find(position) == nullptr)
      departing.insert(departing.end(), unplaced.ids.begin(), unplaced.ids.end());
  }
  return departing;
}

absl::Status EntityPlacement::CheckAllHosted() const {
  if (hostless_.empty()) return absl::OkStatus();
  return FailedPrecondition("{} cannot be saved: no column is loaded",
                            entities_.Describe(Entity(units_.Find(*hostless_.begin())->ref)));
}

}  // namespace worldkeep
