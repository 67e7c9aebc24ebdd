#include "worldkeep/ecs/replication.h"

#include <algorithm>

namespace worldkeep::detail {
namespace {

bool Sees(Audience viewer, const FieldShape& field) {
  return viewer != Audience::kNobody && field.audience >= viewer;
}

Value Project(const Shape& shape, Value value, Audience viewer) {
  if (shape.kind == Shape::Kind::kHolder) return Document();
  if (shape.kind == Shape::Kind::kOptional && !value.is_null()) {
    return Project(*shape.element, std::move(value), viewer);
  }
  if (auto* list = value.As<Array>(); list != nullptr && shape.element) {
    for (Value& each : *list) each = Project(*shape.element, std::move(each), viewer);
  }
  auto* document = value.As<Document>();
  if (document != nullptr && shape.element) {
    for (Field& each : document->fields()) {
      each.value = Project(*shape.element, std::move(each.value), viewer);
    }
  }
  if (document == nullptr || shape.kind != Shape::Kind::kStruct) return value;
  Document sent;
  for (const FieldShape& field : shape.fields) {
    if (!Sees(viewer, field)) continue;
    const Value* stored = document->Find(field.key);
    sent.Append(field.key, Project(*field.shape, stored ? *stored : field.default_value, viewer));
  }
  return sent;
}

void AddComponent(Document& sent, const ComponentDefinition& definition, const void* component,
                  Audience viewer) {
  if (!definition.codec) return;
  const Shape& shape = *definition.codec->shape;
  if (std::ranges::none_of(shape.fields, std::bind_front(Sees, viewer))) return;
  sent.Append(definition.name, Project(shape, definition.codec->write(component), viewer));
}

}  // namespace

Document Replicate(const AnyHolder& holder, Audience viewer) {
  Document sent;
  holder.ForEachLive([&](const ComponentDefinition& definition, const void* component) {
    AddComponent(sent, definition, component, viewer);
  });
  return sent;
}

Document Replicate(const AnyStore& store, AnyRef ref, Audience viewer) {
  Document sent;
  const Archetype* archetype = store.ArchetypeOf(ref);
  if (archetype == nullptr) return sent;
  for (const Archetype::Array& array : archetype->arrays()) {
    AddComponent(sent, *array.definition, store.Find(ref, array.definition->id), viewer);
  }
  return sent;
}

}  // namespace worldkeep::detail
