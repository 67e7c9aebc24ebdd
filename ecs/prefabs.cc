#include "worldkeep/ecs/prefabs.h"

#include <algorithm>

#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::detail {
namespace {

struct PrefabFile {
  std::optional<std::string> extends;
  Document components;
};

absl::Status CheckKeys(const Shape& shape, const Value& value) {
  if (shape.kind == Shape::Kind::kOptional) return CheckKeys(*shape.element, value);
  if (const auto* list = value.As<Array>(); list != nullptr && shape.element) {
    for (size_t i = 0; i < list->size(); ++i) {
      WK_RETURN_IF_ERROR(AtIndex(i, CheckKeys(*shape.element, (*list)[i])));
    }
  }
  const auto* document = value.As<Document>();
  if (document == nullptr) return absl::OkStatus();
  for (const auto& [key, child] : document->fields()) {
    const Shape* inner = shape.element.get();
    if (shape.kind == Shape::Kind::kStruct && key != "Version") {
      const auto field = std::ranges::find(shape.fields, key, &FieldShape::key);
      if (field == shape.fields.end() || field->transient) {
        return AtKey(key, Invalid("is not a saved field"));
      }
      inner = field->shape.get();
    }
    if (inner != nullptr) WK_RETURN_IF_ERROR(AtKey(key, CheckKeys(*inner, child)));
  }
  return absl::OkStatus();
}

void Merge(Document& base, const Document& changes) {
  for (const auto& [key, value] : changes.fields()) {
    auto* inner = base.Get<Document>(key);
    if (inner != nullptr && value.As<Document>() != nullptr) {
      Merge(*inner, *value.As<Document>());
    } else {
      base.Set(key, value);
    }
  }
}

// A person writes today's fields, so a component without a version has the current one.
absl::Status Modernize(const AnyRegistry& registry, Field& field) {
  const ComponentDefinition* definition = registry.Find(field.key);
  if (definition == nullptr || !definition->codec) return Invalid("is not a saved component");
  if (field.value.is_null()) return absl::OkStatus();
  const AnyCodec& codec = *definition->codec;
  auto* fields = field.value.As<Document>();
  if (fields != nullptr && codec.shape->version > 0 && fields->Find("Version") == nullptr) {
    fields->Append("Version", codec.shape->version);
  }
  if (codec.upgrade) WK_RETURN_IF_ERROR(codec.upgrade(field.value));
  return CheckKeys(*codec.shape, field.value);
}

}  // namespace

absl::StatusOr<const AnyPrefabs::Prefab*> AnyPrefabs::Find(std::string_view name) const {
  const auto found = prefabs_.find(name);
  if (found == prefabs_.end()) return NotFound("there is no prefab \"{}\"", Printable(name));
  return &found->second;
}

absl::StatusOr<AnyPrefabs::Prefab> AnyPrefabs::Read(std::string_view json) const {
  const Codec<PrefabFile> codec = BuilderCodec<PrefabFile>()
                                      .Field("Extends", &PrefabFile::extends)
                                      .Field("Components", &PrefabFile::components);
  WK_ASSIGN_OR_RETURN(const Value document, FromJson(json));
  WK_RETURN_IF_ERROR(CheckKeys(codec.shape(), document));
  WK_ASSIGN_OR_RETURN(PrefabFile file, codec.Decode(document));
  registry_->Migrate(file.components);
  for (Field& field : file.components.fields()) {
    WK_RETURN_IF_ERROR(AtKey("Components", AtKey(field.key, Modernize(*registry_, field))));
  }
  Prefab prefab;
  if (file.extends) {
    WK_ASSIGN_OR_RETURN(const Prefab* base, Find(*file.extends));
    prefab.components = base->components;
  }
  Merge(prefab.components, file.components);
  std::erase_if(prefab.components.fields(), [](const Field& each) { return each.value.is_null(); });
  for (const auto& [name, value] : prefab.components.fields()) {
    const ComponentDefinition& definition = *registry_->Find(name);
    absl::StatusOr<AnyComponent> component = definition.Read(value);
    WK_RETURN_IF_ERROR(AtKey("Components", AtKey(name, component.status())));
    prefab.holder.Put(definition, std::move(component->value));
  }
  return prefab;
}

absl::Status AnyPrefabs::Add(const std::string& name, std::string_view json) {
  const std::string place = fmt::format("prefab \"{}\"", Printable(name));
  if (prefabs_.contains(name)) return Exists("{} exists", place);
  absl::StatusOr<Prefab> prefab = Read(json);
  WK_RETURN_IF_ERROR(At(place, prefab.status()));
  prefabs_.emplace(name, *std::move(prefab));
  return absl::OkStatus();
}

absl::StatusOr<AnyHolder> AnyPrefabs::Make(std::string_view name) const {
  WK_ASSIGN_OR_RETURN(const Prefab* prefab, Find(name));
  return prefab->holder;
}

}  // namespace worldkeep::detail
