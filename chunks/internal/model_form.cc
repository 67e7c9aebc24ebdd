#include "worldkeep/chunks/internal/model_form.h"

#include <algorithm>
#include <array>

#include "worldkeep/chunks/schema.h"
#include "worldkeep/codecs/internal/errors.h"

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

// Those of "SectionYs", if it has a valid one for each section.
std::vector<int32_t> StatedYs(const Document& chunk_column, size_t count) {
  std::vector<int32_t> ys;
  const auto* stated = chunk_column.Get<Array>("SectionYs");
  if (stated == nullptr || stated->size() != count) return ys;
  for (const Value& value : *stated) {
    const auto* y = value.As<int32_t>();
    if (y == nullptr || *y < (ys.empty() ? kMinSectionY : ys.back() + 1) || *y > kMaxSectionY) {
      return {};
    }
    ys.push_back(*y);
  }
  return ys;
}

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

bool IsModelForm(std::string_view name, const Value& component) {
  const auto* marker = std::ranges::find(kMarkers, name, &Marker::component);
  const auto* fields = component.As<Document>();
  return marker != kMarkers.end() && fields != nullptr &&
         fields->Find(marker->required_key) != nullptr && fields->Find("Data") == nullptr;
}

Document* ComponentsOf(Value& holder) {
  auto* document = holder.As<Document>();
  return document == nullptr ? nullptr : document->Get<Document>("Components");
}

Document* ComponentOf(Document& holder, std::string_view name) {
  auto* components = holder.Get<Document>("Components");
  return components == nullptr ? nullptr : components->Get<Document>(name);
}

Array* EntitiesOf(Document& column) {
  Document* chunk = ComponentOf(column, "EntityChunk");
  return chunk == nullptr ? nullptr : chunk->Get<Array>("Entities");
}

Document* BlockEntitiesOf(Document& column) {
  Document* chunk = ComponentOf(column, "BlockComponentChunk");
  return chunk == nullptr ? nullptr : chunk->Get<Document>("BlockComponents");
}

std::vector<SectionSlot> SectionsOf(Document& column) {
  Document* chunk_column = ComponentOf(column, "ChunkColumn");
  Array* sections = chunk_column == nullptr ? nullptr : chunk_column->Get<Array>("Sections");
  std::vector<SectionSlot> slots;
  if (sections == nullptr) return slots;
  const std::vector<int32_t> ys = StatedYs(*chunk_column, sections->size());
  for (size_t i = 0; i < sections->size(); ++i) {
    slots.push_back({ys.empty() ? static_cast<int32_t>(i) : ys[i], &(*sections)[i]});
  }
  return slots;
}

void KeepSections(Document& column, absl::FunctionRef<bool(int32_t)> keep) {
  const std::vector<SectionSlot> slots = SectionsOf(column);
  if (slots.empty()) return;
  Array sections;
  Array ys;
  for (const auto& [y, holder] : slots) {
    if (!keep(y)) continue;
    sections.push_back(std::move(*holder));
    ys.emplace_back(y);
  }
  Document& chunk_column = *ComponentOf(column, "ChunkColumn");
  chunk_column.Set("Sections", std::move(sections));
  chunk_column.Set("SectionYs", std::move(ys));
}

absl::Status CheckModelForms(Document& column) {
  const Document* chunk_column = ComponentOf(column, "ChunkColumn");
  const std::vector<SectionSlot> sections = SectionsOf(column);
  if (chunk_column != nullptr && chunk_column->Find("SectionYs") != nullptr &&
      StatedYs(*chunk_column, sections.size()).size() != sections.size()) {
    return Invalid("each section needs its own y, within the limits of {} and {}", kMinSectionY,
                   kMaxSectionY);
  }
  for (const SectionSlot& section : sections) {
    const absl::Status status = CheckComponents(ComponentsOf(*section.holder));
    if (!status.ok()) return At(fmt::format("section {}", section.y), status);
  }
  return CheckComponents(column.Get<Document>("Components"));
}

std::optional<Uuid> UuidOfEntity(Value& entity) {
  auto* holder = entity.As<Document>();
  const Document* component = holder == nullptr ? nullptr : ComponentOf(*holder, "UUID");
  const Uuid* uuid = component == nullptr ? nullptr : component->Get<Uuid>("UUID");
  return uuid == nullptr ? std::nullopt : std::optional(*uuid);
}

}  // namespace worldkeep
