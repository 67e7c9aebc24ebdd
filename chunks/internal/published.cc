#include "worldkeep/chunks/internal/published.h"

#include "worldkeep/codecs/internal/data_codec.h"

namespace worldkeep {

std::vector<PublishedComponent> DefinitionsOf(const Schema& schema, const std::string& game) {
  std::vector<PublishedComponent> all;
  const auto add = [&](const auto& registry, const auto& built_in, bool of_chunks) {
    for (const auto& [name, definition] : registry.any().definitions()) {
      if (!definition.codec || built_in.any().Find(name) != nullptr) continue;
      const Shape& shape = *definition.codec->shape;
      if (shape.kind != Shape::Kind::kStruct) continue;
      all.push_back({game, of_chunks, name, DefinitionOf(shape)});
    }
  };
  add(schema.entities(), Schema::Default().entities(), false);
  add(schema.chunks(), Schema::Default().chunks(), true);
  return all;
}

}  // namespace worldkeep
