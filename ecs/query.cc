#include "worldkeep/ecs/query.h"

namespace worldkeep::detail {

AnyQuery Having(const ComponentDefinition& definition) {
  return [id = definition.id](const Archetype& archetype) { return archetype.Find(id) != nullptr; };
}

AnyQuery Both(AnyQuery a, AnyQuery b) {
  return [a = std::move(a), b = std::move(b)](const Archetype& archetype) {
    return Matches(a, archetype) && Matches(b, archetype);
  };
}

AnyQuery Either(AnyQuery a, AnyQuery b) {
  return [a = std::move(a), b = std::move(b)](const Archetype& archetype) {
    return Matches(a, archetype) || Matches(b, archetype);
  };
}

AnyQuery Not(AnyQuery query) {
  return [query = std::move(query)](const Archetype& each) { return !Matches(query, each); };
}

}  // namespace worldkeep::detail
