#include "world/objects/entity_placement.h"

#include "util/errors.h"

namespace worldkeep {

using Entity = Ref<EntityStore>;

EntityPlacement::EntityPlacement(const Schema& schema, EntityStore& entities, TrackedObjects& residents,
                         SaveUnits& pieces, ProblemSink report)
    : types_(schema.types()),
      entities_(entities),
      residents_(residents),
      pieces_(pieces),
      report_(std::move(report)) {}

void EntityPlacement::Attach(SaveUnit& entity, TrackedObject* home) {
  if (entity.home != nullptr) entity.home->entities.erase(entity.rank);
  entity.home = home;
  if (home == nullptr) return;
  entity.home_at = home->address.column;
  entity.rank = next_rank_++;
  home->entities.emplace_hint(home->entities.end(), entity.rank, &entity);
  homeless_.erase(entity.id);
}

void EntityPlacement::ForgetStray(SaveUnit& entity) {
  const std::optional<ColumnPos> column = std::exchange(entity.strayed_into, std::nullopt);
  if (!column) return;
  entity.bounced = false;
  homeless_.erase(entity.id);
  std::set<PieceId>& ids = strays_.at(*column).ids;
  ids.erase(entity.id);
  if (ids.empty()) strays_.erase(*column);
}

void EntityPlacement::Settle(SaveUnit& entity) {
  const Transform* transform = entities_.Get(Entity(entity.ref), types_.transform);
  const auto column = transform == nullptr ? std::nullopt : ColumnOfPoint(transform->position);
  if (entity.home != nullptr && entity.home_at == column) return ForgetStray(entity);
  if (entity.home != nullptr && !entity.home->live) return;
  if (!column) {
    ForgetStray(entity);
    if (entity.home == nullptr && !std::exchange(entity.reported, true))
      placeless_.emplace_back(entity.ref);
    return;
  }
  TrackedObject* target = residents_.Find(*column);
  if (target != nullptr && target->live && target->takes_entities) {
    ForgetStray(entity);
  } else {
    if (entity.strayed_into != column) {
      ForgetStray(entity);
      entity.strayed_into = column;
      strays_[*column].ids.insert(entity.id);
      wanted_.push_back(*column);
    }
    if (entity.home != nullptr) return;
    homeless_.insert(entity.id);
    target = residents_.NearestHost(*column);
    if (target == nullptr) return;
  }
  Attach(entity, target);
  pieces_.MarkMoved(entity);
}

void EntityPlacement::Finish() {
  std::set<PieceId> again = arrived_.empty() ? std::set<PieceId>() : homeless_;
  for (const ColumnPos position : std::exchange(arrived_, {})) {
    const auto strays = strays_.find(position);
    if (strays != strays_.end()) again.insert(strays->second.ids.begin(), strays->second.ids.end());
  }
  for (const PieceId id : again) Settle(*pieces_.Find(id));
  if (const std::vector<Entity> placeless = std::exchange(placeless_, {}); !placeless.empty()) {
    report_(
        FailedPrecondition("{} and {} more cannot be saved, as they stand in no column: give each a "
                "Transform within the world, or the tag Unsaved",
                entities_.Describe(placeless.front()), placeless.size() - 1));
  }
}

void EntityPlacement::NoteForeign(ColumnPos position) {
  const auto strays = strays_.find(position);
  if (strays != strays_.end()) has_leavers_ = strays->second.foreign = true;
}

std::vector<PieceId> EntityPlacement::TakeLeavers() {
  has_leavers_ = false;
  std::vector<PieceId> leavers;
  for (const auto& [position, strays] : strays_) {
    if (strays.foreign && residents_.Find(position) == nullptr)
      leavers.insert(leavers.end(), strays.ids.begin(), strays.ids.end());
  }
  return leavers;
}

absl::Status EntityPlacement::CheckAllHoused() const {
  if (homeless_.empty()) return absl::OkStatus();
  return FailedPrecondition("{} cannot be saved: no column is loaded",
                 entities_.Describe(Entity(pieces_.Find(*homeless_.begin())->ref)));
}

}  // namespace worldkeep
