#include "records/published.h"

#include <cmath>

#include "codecs/data_codec.h"

namespace worldkeep {

Codec<Grant> GrantCodec() {
  return BuilderCodec<Grant>()
      .Field("Worlds", &Grant::worlds, OmitDefault())
      .Field("Groups", &Grant::groups, OmitDefault());
}

absl::Status CheckByDefinitions(const std::vector<Codec<Document>>& definitions,
                                const Value& component) {
  const auto* fields = component.As<Document>();
  const Value* stated = fields == nullptr ? nullptr : fields->Find("Version");
  const double version = stated == nullptr ? 0 : detail::ReadNumber(*stated, HUGE_VAL).value_or(0);
  absl::Status cause;
  for (const Codec<Document>& codec : definitions) {
    if (codec.shape().version != version) continue;
    cause = codec.Decode(component).status();
    // What has a newer version inside it is not for this definition to judge.
    if (cause.ok() || absl::IsUnimplemented(cause)) return absl::OkStatus();
  }
  return cause;
}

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
