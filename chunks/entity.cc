#include "worldkeep/chunks/entity.h"

#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {

Codec<Vector3> Vector3::MakeCodec() {
  return BuilderCodec<Vector3>()
      .Field("X", &Vector3::x)
      .Field("Y", &Vector3::y)
      .Field("Z", &Vector3::z);
}

Codec<Rotation> Rotation::MakeCodec() {
  return BuilderCodec<Rotation>()
      .Field("Pitch", &Rotation::pitch)
      .Field("Yaw", &Rotation::yaw)
      .Field("Roll", &Rotation::roll);
}

Codec<Transform> Transform::MakeCodec() {
  return BuilderCodec<Transform>()
      .Field("Position", &Transform::position)
      .Field("Rotation", &Transform::rotation);
}

Codec<UuidComponent> UuidComponent::MakeCodec() {
  return BuilderCodec<UuidComponent>().Field("UUID", &UuidComponent::uuid, Required());
}

}  // namespace worldkeep
