#include "worldkeep/chunks/remote_entities.h"

#include <cstring>

namespace worldkeep {

void RemoteEntities::Index(Entity ref) {
  const UuidComponent* id = Get(ref, store_.types_.uuid);
  store_.IndexUuid(ref, id == nullptr ? std::nullopt : std::optional(id->uuid));
  store_.Locate(ref);
}

RemoteEntities::Entity RemoteEntities::Add(Holder<EntityStore> holder) {
  const Entity ref(store_.any().Reserve());
  store_.any().Insert(ref.any(), std::move(holder.any()));
  Index(ref);
  return ref;
}

std::vector<const detail::ComponentDefinition*> RemoteEntities::Replace(
    Entity ref, Holder<EntityStore> holder) {
  std::vector<const detail::ComponentDefinition*> changed;
  holder.any().ForEachLive([&](const detail::ComponentDefinition& definition, const void* now) {
    const void* old = store_.any().Find(ref.any(), definition.id);
    if (!definition.codec) return;
    const bool same =
        old != nullptr &&
        (definition.ops->trivial ? std::memcmp(old, now, definition.ops->size) == 0
                                 : definition.codec->write(old) == definition.codec->write(now));
    if (!same) changed.push_back(&definition);
  });
  for (const auto& array : store_.any().ArchetypeOf(ref.any())->arrays()) {
    if (holder.any().Find(*array.definition) == nullptr) changed.push_back(array.definition);
  }
  store_.any().Replace(ref.any(), std::move(holder.any()));
  Index(ref);
  return changed;
}

Uuid RemoteEntities::Erase(Entity ref) {
  const Uuid uuid = store_.EntryOf(ref).uuid.value_or(Uuid());
  store_.Unindex(ref);
  store_.any().Erase(ref.any());
  return uuid;
}

}  // namespace worldkeep
