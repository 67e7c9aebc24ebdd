// The one encoding of each common concept, so that no reader has to guess which of several it was
// given. duration.h has that of a length of time.
#pragma once

#include <cstdint>

#include "worldkeep/codecs/codec.h"

namespace worldkeep {

// {"X": 1.0, "Y": 2.0, "Z": 3.0}, in blocks. Y is up.
struct Vector3 {
  double x = 0;
  double y = 0;
  double z = 0;

  static Codec<Vector3> MakeCodec();

  friend bool operator==(const Vector3&, const Vector3&) = default;
  friend Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector3 operator*(Vector3 a, double k) { return {a.x * k, a.y * k, a.z * k}; }
  friend double Dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

// {"Pitch": 0.0, "Yaw": 0.0, "Roll": 0.0}, in radians: right-handed turns about z (roll), then x
// (pitch), then y (yaw).
struct Rotation {
  double pitch = 0;
  double yaw = 0;
  double roll = 0;

  static Codec<Rotation> MakeCodec();
  friend bool operator==(const Rotation&, const Rotation&) = default;
};

// "#rrggbb" in sRGB, or "#rrggbbaa" unless it is opaque.
struct Color {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
  uint8_t alpha = 255;

  static Codec<Color> MakeCodec();
  friend bool operator==(const Color&, const Color&) = default;
};

// Names an entity in a way that survives saving, as a Ref does not. It is stored as the entity's
// UUID. The default names none.
struct EntityReference {
  Uuid uuid;

  static Codec<EntityReference> MakeCodec();
  friend bool operator==(const EntityReference&, const EntityReference&) = default;
};

}  // namespace worldkeep
