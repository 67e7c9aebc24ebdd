#include "chunks/column_access.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "chunks/model_form.h"
#include "util/text.h"

namespace worldkeep {
namespace {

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

template <class List>
List* EnsureList(Document& column, const char* component, const char* key) {
  if (column.Find("Components") == nullptr) column.Append("Components", Document());
  Document* components = ComponentsOf(column);
  if (components == nullptr) return nullptr;
  if (components->Find(component) == nullptr) components->Append(component, Document());
  auto* fields = components->Get<Document>(component);
  if (fields == nullptr) return nullptr;
  if (fields->empty()) fields->Append(key, List());
  return IsReadableList(component, *fields) ? fields->Get<List>(key) : nullptr;
}

class HolderWalk {
 public:
  HolderWalk(const Address& address, absl::FunctionRef<void(const HolderLocation&)> visit)
      : address_(address), visit_(visit) {}

  void InColumn(Document& column) {
    const HolderLocation whole{Kind::kColumn, address_, column, Corner(0)};
    visit_(whole);
    for (const auto& [y, section] : SectionsOf(column))
      VisitPart(*section, Kind::kSection, Corner(y * kSectionCells), y);

    Document* block_entities = BlockEntitiesOf(column);
    std::multimap<int32_t, Field*> by_section;
    if (block_entities != nullptr) {
      for (Field& each : block_entities->fields())
        by_section.emplace(SectionOfKey(each.key), &each);
    }
    for (const auto& [y, each] : by_section) {
      const int32_t index = ParseInteger<int32_t>(each->key).value_or(0);
      VisitPart(each->value, Kind::kBlockEntity, Corner(index), index);
    }

    Array* entities = EntitiesOf(column);
    std::multimap<int32_t, int32_t> places;
    for (int32_t i = 0; entities != nullptr && i < std::ssize(*entities); ++i)
      places.emplace(SectionOfEntity((*entities)[i]), i);
    for (const auto& [y, i] : places) {
      if (auto* entity = (*entities)[i].As<Document>())
        Visit({Kind::kEntity, address_, *entity, PositionOf(*entity), false, i});
    }

    Document* chunk_column = ComponentOf(column, "ChunkColumn");
    visited_ = {chunk_column == nullptr ? nullptr : chunk_column->Get<Array>("Sections"),
                block_entities, entities};
    InFields(column, whole);
  }

  void Visit(const HolderLocation& spot) {
    visit_(spot);
    InFields(spot.holder, spot);
  }

 private:
  using Kind = HolderLocation::Kind;

  Vector3 Corner(int32_t index) const {
    const BlockPos block = BlockInColumn(address_.column, index);
    return {1.0 * block.x, 1.0 * block.y, 1.0 * block.z};
  }

  void VisitPart(Value& value, Kind kind, Vector3 position, int32_t index) {
    if (auto* holder = value.As<Document>())
      Visit({kind, address_, *holder, position, false, index});
  }

  void InFields(Document& document, const HolderLocation& outer) {
    for (Field& field : document.fields()) {
      if (!IsModelForm(field.key, field.value)) Descend(field.value, outer);
    }
  }

  void Descend(Value& value, const HolderLocation& outer) {
    auto* array = value.As<Array>();
    auto* document = value.As<Document>();
    const void* inner = array != nullptr ? static_cast<const void*>(array) : document;
    if (inner == nullptr || std::ranges::count(visited_, inner) > 0) return;
    if (array != nullptr) {
      for (Value& element : *array) Descend(element, outer);
      return;
    }
    if (ComponentsOf(*document) == nullptr) return InFields(*document, outer);
    // A mod, or a later version of the game, may keep them in a component of its own.
    const std::optional<Vector3> own = PositionOf(*document);
    const bool in_the_world = outer.kind == Kind::kColumn || outer.kind == Kind::kSection;
    Visit({in_the_world && !own && !UuidOf(*document) ? Kind::kBlockEntity : Kind::kEntity,
           address_, *document, own ? own : outer.position, !in_the_world || !own});
  }

  const Address& address_;
  absl::FunctionRef<void(const HolderLocation&)> visit_;
  std::array<const void*, 3> visited_{};  // the column's own three lists
};

}  // namespace

Document* ComponentsOf(Document& holder) { return holder.Get<Document>("Components"); }

Document* ComponentsOf(Value& holder) {
  auto* document = holder.As<Document>();
  return document == nullptr ? nullptr : ComponentsOf(*document);
}

Document* ComponentOf(Document& holder, std::string_view name) {
  Document* components = ComponentsOf(holder);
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

Array* EnsureEntities(Document& column) {
  return EnsureList<Array>(column, "EntityChunk", "Entities");
}

Document* EnsureBlockEntities(Document& column) {
  return EnsureList<Document>(column, "BlockComponentChunk", "BlockComponents");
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

bool ListsSectionYs(Document& column) {
  const Document* chunk_column = ComponentOf(column, "ChunkColumn");
  return chunk_column != nullptr && chunk_column->Find("SectionYs") != nullptr;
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

int32_t SectionOfKey(std::string_view key) {
  return YFromBlockInColumn(ParseInteger<int32_t>(key).value_or(0)) >> 5;
}

const Array* PaletteKeys(const Document& section, std::string_view component,
                         std::string_view palette) {
  const Document* inner = &section;
  for (const std::string_view key : {std::string_view("Components"), component, palette}) {
    inner = inner->Get<Document>(key);
    if (inner == nullptr) return nullptr;
  }
  return inner->Get<Array>("Keys");
}

Value* ValueAt(Document& document, std::string_view path) {
  Value* value = nullptr;
  for (const std::string_view key : Split(path, '.')) {
    Document* fields = value == nullptr ? &document : value->As<Document>();
    Array* array = value == nullptr ? nullptr : value->As<Array>();
    const size_t index = array == nullptr ? 0 : ParseInteger<size_t>(key).value_or(SIZE_MAX);
    value = fields != nullptr                           ? fields->Find(key)
            : array != nullptr && index < array->size() ? &(*array)[index]
                                                        : nullptr;
    if (value == nullptr) break;
  }
  return value;
}

std::optional<Uuid> UuidOf(Document& holder) {
  const Document* component = ComponentOf(holder, "UUID");
  const Uuid* uuid = component == nullptr ? nullptr : component->Get<Uuid>("UUID");
  return uuid == nullptr ? std::nullopt : std::optional(*uuid);
}

std::optional<Uuid> UuidOfEntity(Value& entity) {
  auto* holder = entity.As<Document>();
  return holder == nullptr ? std::nullopt : UuidOf(*holder);
}

std::optional<Vector3> PositionOf(Document& holder) {
  static const auto* const kCodec = new Codec<Vector3>(Vector3::MakeCodec());
  const Document* transform = ComponentOf(holder, "Transform");
  const Value* stored = transform == nullptr ? nullptr : transform->Find("Position");
  if (stored == nullptr) return std::nullopt;
  const absl::StatusOr<Vector3> position = kCodec->Decode(*stored);
  return position.ok() ? std::optional(*position) : std::nullopt;
}

std::optional<BlockPos> BlockOf(Vector3 position) {
  const auto fits = [](double each) { return each >= INT32_MIN && each < INT32_MAX; };
  if (!fits(position.x) || !fits(position.y) || !fits(position.z)) return std::nullopt;
  const auto whole = [](double each) { return static_cast<int32_t>(std::floor(each)); };
  return BlockPos{whole(position.x), whole(position.y), whole(position.z)};
}

int32_t SectionOfEntity(Value& entity) {
  auto* holder = entity.As<Document>();
  const std::optional<Vector3> position = holder == nullptr ? std::nullopt : PositionOf(*holder);
  if (!position || !std::isfinite(position->y)) return 0;
  return static_cast<int32_t>(
      std::clamp<double>(std::floor(position->y / kSectionSize), kMinSectionY, kMaxSectionY));
}

const char* NameOf(HolderLocation::Kind kind) {
  constexpr std::array kNames = {"column", "section", "block entity",
                                 "entity", "player",  "resource"};
  return kNames[static_cast<size_t>(kind)];
}

void ForEachHolder(const Address& address, Document& object,
                   absl::FunctionRef<void(const HolderLocation&)> visit) {
  HolderWalk walk(address, visit);
  if (address.kind == ObjectKind::kColumn) return walk.InColumn(object);
  walk.Visit(
      {address.is_resource() ? HolderLocation::Kind::kResource : HolderLocation::Kind::kPlayer,
       address, object, PositionOf(object)});
}

}  // namespace worldkeep
