// The components of an entity or a player that worldkeep itself understands.
#pragma once

#include <string>

#include "worldkeep/codecs/duration.h"
#include "worldkeep/codecs/vocabulary.h"

namespace worldkeep {

// The kind of store that holds entities and players.
class EntityStore;

// "Transform", in world coordinates.
struct Transform {
  Vector3 position;
  Rotation rotation;

  static Codec<Transform> MakeCodec();
  friend bool operator==(const Transform&, const Transform&) = default;
};

// "UUID". In real saves several entities can share one, and some have none.
struct UuidComponent {
  static constexpr bool kImmutable = true;

  Uuid uuid;

  static Codec<UuidComponent> MakeCodec();
};

// "Unsaved": a tag for an entity, such as a particle, that is never saved and belongs to no column.
struct Unsaved {};

// "Decay": a World removes the entity when this much game time has passed with it loaded.
struct Decay {
  Duration remaining{};

  static Codec<Decay> MakeCodec();
};

// "Parent": a World keeps the entity's Transform at `local` within that of `entity`. While that one
// is not loaded, or the parents form a cycle, the entity stays where it is.
struct Parent {
  EntityReference entity;
  Transform local;

  static Codec<Parent> MakeCodec();
};

// "WorldkeepCurrentWorld": where World::MoveEntity has sent a player, so that a game knows where to
// add it.
struct CurrentWorld {
  std::string name;

  static Codec<CurrentWorld> MakeCodec();
};

}  // namespace worldkeep
