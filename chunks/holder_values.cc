#include "chunks/holder_values.h"

#include <fnmatch.h>

#include "chunks/block_change.h"
#include "chunks/model_form.h"
#include "util/errors.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {
namespace {

void VisitValue(std::string& path, std::string_view key, Value& value,
                absl::FunctionRef<void(const std::string&, const Value&)> visit) {
  if (ComponentsOf(value) != nullptr) return;
  const size_t size = path.size();
  path.append(size == 0 ? "" : ".").append(key);
  visit(path, value);
  if (auto* document = value.As<Document>()) {
    for (Field& field : document->fields()) VisitValue(path, field.key, field.value, visit);
  } else if (auto* array = value.As<Array>()) {
    for (size_t i = 0; i < array->size(); ++i)
      VisitValue(path, std::to_string(i), (*array)[i], visit);
  }
  path.resize(size);
}

}  // namespace

void ForEachValue(const HolderLocation& spot,
                  absl::FunctionRef<void(const std::string& path, const Value&)> visit) {
  Document* top =
      spot.kind == HolderLocation::Kind::kResource ? &spot.holder : ComponentsOf(spot.holder);
  std::string path;
  for (size_t i = 0; top != nullptr && i < top->fields().size(); ++i) {
    Field& field = top->fields()[i];
    if (!IsModelForm(field.key, field.value)) VisitValue(path, field.key, field.value, visit);
  }
}

std::optional<Stack> StackIn(const Value& value) {
  const auto* fields = value.As<Document>();
  const std::string* id = fields == nullptr ? nullptr : fields->Get<std::string>("Id");
  const Value* quantity = id == nullptr ? nullptr : fields->Find("Quantity");
  if (quantity == nullptr) return std::nullopt;
  return Stack{*id, detail::ReadInteger(*quantity, 0, INT64_MAX).value_or(0)};
}

std::string LabelOf(Document& holder) {
  for (const char* path : {"NPC.RoleName", "Item.Item.Id", "SpawnMarkerComponent.SpawnMarker",
                           "Nameplate.Text", "Model.Model.Id", "StaticObject.Name"}) {
    const Value* value = ValueAt(holder, fmt::format("Components.{}", path));
    const std::string* text = value == nullptr ? nullptr : value->As<std::string>();
    if (text != nullptr && !text->empty())
      return (std::string_view(path).starts_with("Spawn") ? "spawn marker " : "") + *text;
  }
  return "(unnamed)";
}

bool Matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

bool MatchesBlock(const std::string& pattern, const std::string& name) {
  const std::string_view block = WithoutState(name);
  return Matches(pattern, name) || (block != name && Matches(pattern, std::string(block)));
}

}  // namespace worldkeep
