#include "worldkeep/ecs/registry.h"

#include <algorithm>

#include "codecs/data_codec.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::detail {
namespace {

struct JsonHeader {
  std::string name;
  std::string description;
  std::vector<std::string> former_names;
  std::string stored_as;
  Document rest;
};

}  // namespace

absl::Status AnyRegistry::CheckFree(std::string_view name) const {
  if (definitions_.contains(name)) return Exists("component {} is already registered", name);
  if (retired_.contains(name)) return Exists("component {} is retired", Printable(name));
  const auto renamed = renamed_.find(name);
  if (renamed == renamed_.end()) return absl::OkStatus();
  return Exists("component {} is a former name of {}", Printable(name), renamed->second->name);
}

absl::StatusOr<const ComponentDefinition*> AnyRegistry::Add(ComponentDefinition definition) {
  WK_RETURN_IF_ERROR(At("component", CheckKey(definition.name)));
  if (!definition.options.stored_as.empty()) definition.name = definition.options.stored_as;
  const std::string name = definition.name;
  WK_RETURN_IF_ERROR(At("component", CheckStoredKey(name)));
  if (definition.codec) WK_RETURN_IF_ERROR(At("component " + name, definition.codec->status));
  WK_RETURN_IF_ERROR(CheckFree(name));
  for (const std::string& former : definition.options.former_names) {
    if (former == name) return Invalid("component {} has its own name as a former one", name);
    WK_RETURN_IF_ERROR(CheckFree(former));
  }
  for (const auto& [other_name, other] : definitions_) {
    if (other.ops->type == definition.ops->type && other.ops->type != typeid(DataComponent)) {
      return Exists("component {} has the C++ type already registered as {}", name, other_name);
    }
  }
  const ComponentDefinition& added =
      definitions_.emplace(name, std::move(definition)).first->second;
  for (const std::string& former : added.options.former_names) renamed_[former] = &added;
  return &added;
}

absl::StatusOr<const ComponentDefinition*> AnyRegistry::AddJson(std::string_view json) {
  absl::StatusOr<Document> document = FromJson(json);
  WK_RETURN_IF_ERROR(At("component definition", document.status()));
  // To a BuilderCodec, "Version" would be that of the definition's own format.
  const Value* found = document->Find("Version");
  const Value version = found == nullptr ? Value(0) : *found;
  document->Remove("Version");
  auto header = BuilderCodec<JsonHeader>()
                    .Field("Name", &JsonHeader::name, Required())
                    .Field("Description", &JsonHeader::description)
                    .Field("FormerNames", &JsonHeader::former_names)
                    .Field("StoredAs", &JsonHeader::stored_as)
                    .UnknownFields(&JsonHeader::rest)
                    .Build()
                    .Decode(*std::move(document));
  WK_RETURN_IF_ERROR(At("component definition", header.status()));
  header->rest.Append("Version", version);
  const auto codec = DataCodec(header->rest);
  WK_RETURN_IF_ERROR(At("component " + Printable(header->name), codec.status()));
  return Add({header->name,
              OpsOf<DataComponent>(),
              DataComponent(*codec),
              DataComponent::MakeCodec(*codec).any(),
              {header->description, header->former_names, header->stored_as}});
}

absl::Status AnyRegistry::Retire(std::string name, Migration migration) {
  WK_RETURN_IF_ERROR(CheckFree(name));
  if (!migration) return Invalid("retiring component {} needs a migration", Printable(name));
  retired_.emplace(std::move(name), std::move(migration));
  return absl::OkStatus();
}

const ComponentDefinition* AnyRegistry::Find(std::string_view name) const {
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? nullptr : &found->second;
}

bool AnyRegistry::HasFormerNames(const Document& components) const {
  return std::ranges::any_of(components.fields(), [this](const Field& field) {
    return renamed_.contains(field.key) || retired_.contains(field.key);
  });
}

absl::Status AnyRegistry::MigrateOne(const std::string& name, Document& components) const {
  if (const auto retired = retired_.find(name); retired != retired_.end()) {
    Document others = components;
    others.Remove(name);
    WK_RETURN_IF_ERROR(At("migrating", retired->second(*components.Find(name), others)));
    components = std::move(others);
    return absl::OkStatus();
  }
  const ComponentDefinition& definition = *renamed_.at(name);
  if (components.Find(definition.name) != nullptr) {
    return Exists("is now {}, which the entity has as well", definition.name);
  }
  WK_RETURN_IF_ERROR(definition.Load(*components.Find(name)).status());
  components.Rename(name, definition.name);
  return absl::OkStatus();
}

std::map<std::string, absl::Status> AnyRegistry::Migrate(Document& components) const {
  // One migration may leave a component for another. Each runs once, so that this ends.
  std::map<std::string, absl::Status> results;
  while (true) {
    const auto next = std::ranges::find_if(components.fields(), [&](const Field& field) {
      return (renamed_.contains(field.key) || retired_.contains(field.key)) &&
             !results.contains(field.key);
    });
    if (next == components.fields().end()) return results;
    const std::string name = next->key;
    results[name] = MigrateOne(name, components);
  }
}

}  // namespace worldkeep::detail
