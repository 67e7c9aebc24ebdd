// As wire.h, for the messages of worlds.proto.
#pragma once

#include "wire/wire.h"
#include "worldkeep/proto/worlds.pb.h"

namespace worldkeep {

void ToWire(const WorldInfo& world, v1::World& out);
WorldInfo FromWire(const v1::World& in);
void ToWire(const UnfinishedJob& job, v1::ListWorldsResponse::Unfinished& out);
UniverseInfo FromWire(const v1::ListWorldsResponse& in);

}  // namespace worldkeep
