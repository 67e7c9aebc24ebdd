#include "worldkeep/ecs/registry.h"

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::detail {

absl::StatusOr<const ComponentDefinition*> AnyRegistry::Add(ComponentDefinition definition) {
  const std::string name = definition.name;
  WK_RETURN_IF_ERROR(At("component", CheckKey(name)));
  if (definition.codec) WK_RETURN_IF_ERROR(At("component " + name, definition.codec->status));
  for (const auto& [other_name, other] : definitions_) {
    if (other_name == name) return Exists("component {} is already registered", name);
    if (other.type == definition.type) {
      return Exists("component {} has the C++ type already registered as {}", name, other_name);
    }
  }
  return &definitions_.emplace(name, std::move(definition)).first->second;
}

const ComponentDefinition* AnyRegistry::Find(std::string_view name) const {
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? nullptr : &found->second;
}

}  // namespace worldkeep::detail
