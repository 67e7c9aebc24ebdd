#include <array>

#include "codecs/data_codec.h"

namespace worldkeep {
namespace {

using Kind = Shape::Kind;

Document TypeOf(const Shape& shape) {
  constexpr std::array kNames = {"Any",      "Bool", "Long", "Number", "String",   "Bytes",  "Uuid",
                                 "Document", "Enum", "List", "Map",    "Optional", "Struct", "Any"};
  for (const char* name : {"Vector3", "Rotation", "Color", "Duration", "EntityReference"}) {
    if (shape.name == name) return {{"Type", name}};
  }
  Document type = shape.kind == Kind::kStruct ? DefinitionOf(shape) : Document();
  type.Append("Type", kNames[static_cast<size_t>(shape.kind)]);
  if (shape.element) type.Append("Of", TypeOf(*shape.element));
  if (shape.kind == Kind::kEnum)
    type.Append("Choices", Array(shape.choices.begin(), shape.choices.end()));
  return type;
}

Document Describe(const FieldShape& field) {
  Document described = {{"Key", field.key}};
  if (!field.declared_key.empty())
    described = {{"Key", field.declared_key}, {"StoredAs", field.key}};
  const Document type = TypeOf(*field.shape);
  for (const Field& each : type.fields()) described.fields().push_back(each);
  // Not every C++ field can be said in full: a range may be of durations, or not hold the default.
  const auto add_if_valid = [&](std::initializer_list<Field> more) {
    Document longer = described;
    longer.fields().insert(longer.fields().end(), more);
    if (DataCodec({{"Fields", Array{longer}}}).ok()) described = std::move(longer);
  };
  if (field.required) described.Append("Required", true);
  if (!field.required) add_if_valid({{"Default", field.default_value}});
  if (field.least) add_if_valid({{"Min", *field.least}});
  if (field.most) add_if_valid({{"Max", *field.most}});
  if (!field.aliases.empty())
    described.Append("Aliases", Array(field.aliases.begin(), field.aliases.end()));
  if (!field.description.empty()) described.Append("Description", field.description);
  if (!field.unit.empty()) described.Append("Unit", field.unit);
  return described;
}

}  // namespace

Document DefinitionOf(const Shape& shape) {
  Array fields;
  for (const FieldShape& field : shape.fields) {
    if (!field.transient) fields.emplace_back(Describe(field));
  }
  return {{"Version", shape.version}, {"Fields", std::move(fields)}};
}

}  // namespace worldkeep
