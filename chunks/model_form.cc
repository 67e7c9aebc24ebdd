#include "chunks/model_form.h"

#include <algorithm>
#include <array>

#include "chunks/column_access.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/chunks/schema.h"
#include "worldkeep/codecs/standard_codecs.h"

namespace worldkeep {
namespace {

struct Marker {
  std::string_view component;
  std::string_view required_key;
};

constexpr std::array<Marker, 5> kMarkers = {{{"Block", "Migration"},
                                             {"Fluid", "Fluids"},
                                             {"BlockPhysics", "Support"},
                                             {"BlockChunk", "Heights"},
                                             {"EnvironmentChunk", "Runs"}}};

absl::Status CheckComponents(const Document* components) {
  if (components == nullptr) return absl::OkStatus();
  for (const Field& field : components->fields()) {
    if (!IsModelForm(field.key, field.value)) continue;
    const absl::Status status =
        Schema::Default().chunks().any().Find(field.key)->Read(field.value).status();
    if (!absl::IsUnimplemented(status)) WK_RETURN_IF_ERROR(AtKey(field.key, status));
  }
  return absl::OkStatus();
}

}  // namespace

int64_t VersionOfComponent(const Value& component) {
  const auto* fields = component.As<Document>();
  const Value* version = fields == nullptr ? nullptr : fields->Find("Version");
  return version == nullptr ? 0 : detail::ReadInteger(*version, INT32_MIN, INT32_MAX).value_or(0);
}

bool IsModelForm(std::string_view name, const Value& component) {
  const auto* marker = std::ranges::find(kMarkers, name, &Marker::component);
  const auto* fields = component.As<Document>();
  return marker != kMarkers.end() && fields != nullptr &&
         fields->Find(marker->required_key) != nullptr && fields->Find("Data") == nullptr;
}

bool IsHolder(const Value& value) {
  const auto* holder = value.As<Document>();
  return holder != nullptr &&
         (holder->Find("Components") == nullptr || holder->Get<Document>("Components") != nullptr);
}

bool IsReadableList(std::string_view name, const Document& component) {
  const Value* version = component.Find("Version");
  if (version != nullptr && detail::ReadInteger(*version, 0, 0).value_or(1) != 0) return false;
  const char* key = name == "ChunkColumn"           ? "Sections"
                    : name == "EntityChunk"         ? "Entities"
                    : name == "BlockComponentChunk" ? "BlockComponents"
                                                    : nullptr;
  if (key == nullptr) return false;
  if (component.Find(key) == nullptr) return component.fields().size() == (version ? 1 : 0);
  if (name != "BlockComponentChunk") {
    const auto* list = component.Get<Array>(key);
    return list != nullptr && std::ranges::all_of(*list, IsHolder);
  }
  const auto* map = component.Get<Document>(key);
  return map != nullptr && std::ranges::all_of(map->fields(), [](const Field& each) {
           return ParseInteger<int32_t>(each.key) && IsHolder(each.value);
         });
}

absl::Status CheckModelForms(Document& column) {
  const std::vector<SectionSlot> sections = SectionsOf(column);
  Array ys;
  for (const SectionSlot& section : sections) ys.emplace_back(section.y);
  if (ListsSectionYs(column) && *ComponentOf(column, "ChunkColumn")->Find("SectionYs") != ys) {
    return Invalid("each section needs its own y, within the limits of {} and {}", kMinSectionY,
                   kMaxSectionY);
  }
  for (const SectionSlot& section : sections) {
    const absl::Status status = CheckComponents(ComponentsOf(*section.holder));
    if (!status.ok()) return At(fmt::format("section {}", section.y), status);
  }
  return CheckComponents(ComponentsOf(column));
}

}  // namespace worldkeep
