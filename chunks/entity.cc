#include "worldkeep/chunks/entity.h"

#include "worldkeep/codecs/builder_codec.h"

namespace worldkeep {

Codec<Transform> Transform::MakeCodec() {
  return BuilderCodec<Transform>()
      .Field("Position", &Transform::position, Unit{"blocks"}, Replicated{Audience::kEveryone})
      .Field("Rotation", &Transform::rotation, Unit{"radians"}, Replicated{Audience::kEveryone});
}

Codec<UuidComponent> UuidComponent::MakeCodec() {
  return BuilderCodec<UuidComponent>().Field("UUID", &UuidComponent::uuid, Required());
}

Codec<Decay> Decay::MakeCodec() {
  return BuilderCodec<Decay>().Field("Remaining", &Decay::remaining, Required());
}

Codec<Parent> Parent::MakeCodec() {
  return BuilderCodec<Parent>()
      .Field("Entity", &Parent::entity, Required())
      .Field("Local", &Parent::local);
}

Codec<CurrentWorld> CurrentWorld::MakeCodec() {
  return BuilderCodec<CurrentWorld>().Field("Name", &CurrentWorld::name);
}

}  // namespace worldkeep
