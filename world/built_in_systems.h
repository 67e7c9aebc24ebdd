// The systems that give Parent and Decay their meaning.
#pragma once

#include "worldkeep/chunks/entity_store.h"
#include "worldkeep/ecs/schedule.h"

namespace worldkeep {

void AddBuiltInSystems(Schedule& schedule, EntityStore& entities, const Schema::BuiltIns& types);

}  // namespace worldkeep
