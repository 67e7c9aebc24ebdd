// The components of an entity or a player that worldkeep itself understands.
#pragma once

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// The kind of store that holds entities and players.
class EntityStore;

struct Vector3 {
  double x = 0;
  double y = 0;
  double z = 0;

  static Codec<Vector3> MakeCodec();
  friend bool operator==(const Vector3&, const Vector3&) = default;
};

// In radians.
struct Rotation {
  double pitch = 0;
  double yaw = 0;
  double roll = 0;

  static Codec<Rotation> MakeCodec();
  friend bool operator==(const Rotation&, const Rotation&) = default;
};

// "Transform", in world coordinates.
struct Transform {
  Vector3 position;
  Rotation rotation;

  static Codec<Transform> MakeCodec();
};

// "UUID". In real saves several entities can share one, and some have none.
struct UuidComponent {
  Uuid uuid;

  static Codec<UuidComponent> MakeCodec();
};

}  // namespace worldkeep
