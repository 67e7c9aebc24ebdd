#include "world/built_in_systems.h"

#include <algorithm>
#include <climits>
#include <cmath>

namespace worldkeep {
namespace {

using Entity = Ref<EntityStore>;

constexpr int kMaxAncestors = 256;  // more are taken for a cycle

void Turn(double& a, double& b, double angle) {
  const double turned = a * std::cos(angle) - b * std::sin(angle);
  b = a * std::sin(angle) + b * std::cos(angle);
  a = turned;
}

Vector3 Rotate(const Rotation& rotation, Vector3 v) {
  Turn(v.x, v.y, rotation.roll);
  Turn(v.y, v.z, rotation.pitch);
  Turn(v.z, v.x, rotation.yaw);
  return v;
}

// Reads the angles off where the two rotations together take the axes.
Rotation Compose(const Rotation& outer, const Rotation& inner) {
  if (inner == Rotation()) return outer;
  if (outer == Rotation()) return inner;
  const Vector3 x = Rotate(outer, Rotate(inner, {1, 0, 0}));
  const Vector3 y = Rotate(outer, Rotate(inner, {0, 1, 0}));
  const Vector3 z = Rotate(outer, Rotate(inner, {0, 0, 1}));
  const double level = std::hypot(z.x, z.z);
  const double pitch = std::atan2(-z.y, level);
  if (level < 1e-9) return {pitch, std::atan2(-x.z, x.x), 0};  // yaw and roll are then one turn
  return {pitch, std::atan2(z.x, z.z), std::atan2(x.y, y.y)};
}

// None if the entity has no Transform, or is its own ancestor.
std::optional<Transform> PlaceOf(const EntityStore& entities, const Schema::BuiltIns& types,
                                 Entity ref, int depth) {
  const Transform* own = entities.Get(ref, types.transform);
  if (own == nullptr || depth > kMaxAncestors) return std::nullopt;
  const Parent* link = entities.Get(ref, types.parent);
  const Entity parent = link == nullptr ? Entity() : entities.Resolve(link->entity);
  if (entities.Get(parent, types.transform) == nullptr) return *own;
  const std::optional<Transform> outer = PlaceOf(entities, types, parent, depth + 1);
  if (!outer) return std::nullopt;
  return Transform{outer->position + Rotate(outer->rotation, link->local.position),
                   Compose(outer->rotation, link->local.rotation)};
}

}  // namespace

void AddBuiltInSystems(Schedule& schedule, EntityStore& entities, const Schema::BuiltIns& types) {
  schedule
      .Add("Hierarchy", entities.Select(types.transform, types.parent),
           [&](const Step&, Entity ref, const Transform& now, const Parent&) {
             const std::optional<Transform> place = PlaceOf(entities, types, ref, 0);
             if (place && *place != now) *entities.Edit(ref, types.transform) = *place;
           })
      .In(Phase::kLateUpdate)
      .Order(INT_MIN)
      .InModes({Mode::kPlay, Mode::kEdit, Mode::kPreview});
  schedule
      .Add("Decay", entities.Select(Mutable(types.decay)),
           [&entities](const Step& step, Entity ref, Decay& decay) {
             decay.remaining = std::max(decay.remaining, step.elapsed) - step.elapsed;
             if (decay.remaining > Duration()) return;
             entities.commands().RemoveEntity(ref, RemoveReason::kRemove);
           })
      .In(Phase::kLateUpdate)
      .Order(INT_MAX);
}

}  // namespace worldkeep
