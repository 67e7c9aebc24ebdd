#include "hytale/column/section_holders.h"

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "codecs/inspect.h"
#include "util/text.h"

namespace worldkeep::hytale {
namespace {

constexpr const char* kEntity = "Entity";
constexpr const char* kBlockComponent = "BlockComponent";

Document UsualEntities() { return {{"Entities", Array()}}; }
Document UsualBlocks() { return {{"Blocks", Document()}}; }

bool IsEmptyList(const Value& value) { return value == Array() || value == Document(); }

// The one field beside a "Version" of 0; null if there is none. Nothing for any other form.
std::optional<Field*> ContentOf(Document& component) {
  Field* content = nullptr;
  for (Field& field : component.fields()) {
    if (field.key == "Version" && field.value == 0) continue;
    if (content != nullptr) return std::nullopt;
    content = &field;
  }
  return content;
}

// No source gives the key of the list, so any will do.
std::optional<Array> TakeEntities(Document& component) {
  const std::optional<Field*> content = ContentOf(component);
  if (!content) return std::nullopt;
  if (*content == nullptr || IsEmptyList((*content)->value)) return Array();
  auto* list = (*content)->value.As<Array>();
  const auto has_components = [](Value& each) { return ComponentsOf(each) != nullptr; };
  if (list == nullptr ||
      !((*content)->key == "Entities" ? std::ranges::all_of(*list, IsHolder)
                                      : std::ranges::all_of(*list, has_components)))
    return std::nullopt;
  return std::exchange(*list, {});
}

// With the keys of the column.
std::optional<Document> TakeBlocks(Document& component, int32_t y) {
  const std::optional<Field*> content = ContentOf(component);
  if (!content) return std::nullopt;
  if (*content == nullptr || IsEmptyList((*content)->value)) return Document();
  auto* map = (*content)->value.As<Document>();
  const auto is_cell = [](const Field& each) {
    return ParseInteger<uint16_t>(each.key).value_or(kSectionCells) < kSectionCells &&
           IsHolder(each.value);
  };
  if ((*content)->key != "Blocks" || map == nullptr || !std::ranges::all_of(map->fields(), is_cell))
    return std::nullopt;
  for (Field& each : map->fields())
    each.key = std::to_string(y * kSectionCells + *ParseInteger<uint16_t>(each.key));
  return std::exchange(*map, {});
}

// The sections that have no component of that name, and so can be given one.
std::map<int32_t, Value*> OpenSections(Document& column, std::string_view name) {
  std::map<int32_t, Value*> open;
  for (const auto& [y, section] : SectionsOf(column)) {
    const Document* components = ComponentsOf(*section);
    if (section->is_null() ||
        (IsHolder(*section) && (components == nullptr || components->Find(name) == nullptr)))
      open.emplace(y, section);
  }
  return open;
}

std::optional<int32_t> NearestOf(const std::map<int32_t, Value*>& sections, int32_t y) {
  if (sections.empty()) return std::nullopt;
  const auto above = sections.lower_bound(y);
  if (above == sections.begin()) return above->first;
  const int32_t below = std::prev(above)->first;
  return above == sections.end() || y - below <= above->first - y ? below : above->first;
}

// `places` has the section of each of the column's entities.
void NoteMisplaced(Document& column, const std::vector<std::optional<int32_t>>& places,
                   LayoutNote& note) {
  const std::map<int32_t, Value*> open = OpenSections(column, kEntity);
  Array& entities = *EntitiesOf(column);
  std::set<uint64_t> misplaced;
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] != NearestOf(open, SectionOfEntity(entities[i])))
      misplaced.insert(ContentHash(entities[i]));
  }
  // An equal one that is in its place is listed too, or the two might swap.
  for (size_t i = 0; i < places.size() && !misplaced.empty(); ++i) {
    if (const uint64_t hash = ContentHash(entities[i]); misplaced.contains(hash))
      note.placed_entities.push_back({hash, places[i]});
  }
}

void GatherEntities(Document& column, LayoutNote& note) {
  note.own_entities = ComponentsOf(column)->Find("EntityChunk") != nullptr;
  Array* all = EnsureEntities(column);
  if (all == nullptr) return;
  std::vector<std::optional<int32_t>> places(all->size());
  for (const auto& [y, section] : SectionsOf(column)) {
    Document* components = ComponentsOf(*section);
    if (components == nullptr || !HasOnce(*components, kEntity)) continue;
    std::optional<Array> entities = TakeEntities(*components->Get<Document>(kEntity));
    if (!entities) continue;
    note.sections[y].entities = Slot::Take(*components, kEntity, UsualEntities());
    std::ranges::move(*entities, std::back_inserter(*all));
    places.resize(all->size(), y);
  }
  NoteMisplaced(column, places, note);
}

void GatherBlockEntities(Document& column, LayoutNote& note) {
  note.own_block_entities = ComponentsOf(column)->Find("BlockComponentChunk") != nullptr;
  Document* all = EnsureBlockEntities(column);
  if (all == nullptr) return;
  for (const Field& each : all->fields())
    note.own_blocks.push_back(*ParseInteger<int32_t>(each.key));
  for (const auto& [y, section] : SectionsOf(column)) {
    Document* components = ComponentsOf(*section);
    if (components == nullptr || !HasOnce(*components, kBlockComponent)) continue;
    std::optional<Document> blocks = TakeBlocks(*components->Get<Document>(kBlockComponent), y);
    if (!blocks) continue;
    note.sections[y].block_entities = Slot::Take(*components, kBlockComponent, UsualBlocks());
    std::ranges::move(blocks->fields(), std::back_inserter(all->fields()));
  }
}

// `content` is an array or a document.
void PutInSection(Value& section, const char* name, const std::optional<Slot>& slot,
                  const Document& usual, const std::string& key, Value content) {
  const bool empty = IsEmptyList(content);
  if (empty && !slot) return;
  Document component = slot ? slot->Frame(usual) : Document();
  if (!empty) {
    Field* old = ContentOf(component).value_or(nullptr);
    *(old != nullptr ? old : &component.fields().emplace_back()) = {key, std::move(content)};
  }
  slot.value_or(Slot{UINT32_MAX}).PutBack(EditComponentsOf(section), name, std::move(component));
}

// The key that the section's list had, or else that of another in the column.
std::string KeyOfEntities(const LayoutNote& note, int32_t y) {
  const auto key_in = [](const SectionNote& section) {
    Document frame = section.entities ? section.entities->Frame(UsualEntities()) : Document();
    const Field* content = ContentOf(frame).value_or(nullptr);
    return content == nullptr ? std::nullopt : std::optional(content->key);
  };
  std::optional<std::string> key = key_in(note.Section(y));
  for (auto each = note.sections.begin(); !key && each != note.sections.end(); ++each)
    key = key_in(each->second);
  return key.value_or("Entities");
}

void ScatterEntities(Document& column, const LayoutNote& note) {
  const std::map<int32_t, Value*> open = OpenSections(column, kEntity);
  std::multimap<uint64_t, std::optional<int32_t>> placed;
  for (const auto& [content, section] : note.placed_entities) placed.emplace(content, section);
  std::map<int32_t, Array> by_section;
  const Document* chunk = ComponentOf(column, "EntityChunk");
  Array* all =
      chunk != nullptr && IsReadableList("EntityChunk", *chunk) ? EntitiesOf(column) : nullptr;
  for (Value& entity : all == nullptr ? Array() : std::exchange(*all, {})) {
    std::optional<int32_t> y = NearestOf(open, SectionOfEntity(entity));
    const uint64_t hash = placed.empty() ? 0 : ContentHash(entity);
    if (const auto found = placed.lower_bound(hash);
        found != placed.end() && found->first == hash) {
      if (!found->second || open.contains(*found->second)) y = found->second;
      placed.erase(found);
    }
    (y ? by_section[*y] : *all).push_back(std::move(entity));
  }
  for (const auto& [y, section] : open) {
    const std::string key = by_section[y].empty() ? "" : KeyOfEntities(note, y);
    PutInSection(*section, kEntity, note.Section(y).entities, UsualEntities(), key,
                 std::move(by_section[y]));
  }
  if (!note.own_entities && all != nullptr && all->empty())
    ComponentsOf(column)->Remove("EntityChunk");
}

void ScatterBlockEntities(Document& column, const LayoutNote& note) {
  const std::map<int32_t, Value*> open = OpenSections(column, kBlockComponent);
  std::multiset<int32_t> own(note.own_blocks.begin(), note.own_blocks.end());
  std::map<int32_t, Document> by_section;
  const Document* chunk = ComponentOf(column, "BlockComponentChunk");
  Document* all = chunk != nullptr && IsReadableList("BlockComponentChunk", *chunk)
                      ? BlockEntitiesOf(column)
                      : nullptr;
  for (Field& each : all == nullptr ? std::vector<Field>() : std::exchange(all->fields(), {})) {
    const int32_t index = *ParseInteger<int32_t>(each.key);
    const int32_t y = SectionOfKey(each.key);
    if (!own.extract(index).empty() || !open.contains(y)) {
      all->fields().push_back(std::move(each));
    } else {
      by_section[y].Append(std::to_string(index - y * kSectionCells), std::move(each.value));
    }
  }
  for (const auto& [y, section] : open) {
    PutInSection(*section, kBlockComponent, note.Section(y).block_entities, UsualBlocks(), "Blocks",
                 std::move(by_section[y]));
  }
  if (!note.own_block_entities && all != nullptr && all->empty())
    ComponentsOf(column)->Remove("BlockComponentChunk");
}

// A column has no version. One of 0.6 in which nothing stands differs from one of 0.5 only in that
// it lacks the two lists.
bool KeepsHoldersInSections(Document& column, const LayoutNote& note) {
  const std::vector<SectionSlot> sections = SectionsOf(column);
  if (sections.empty()) return false;
  const Document& top = *ComponentsOf(column);
  if (note.stamped_blocks || note.heights_apart ||
      (top.Find("WorldChunk") != nullptr && top.Find("BlockChunk") != nullptr &&
       top.Find("EntityChunk") == nullptr && top.Find("BlockComponentChunk") == nullptr))
    return true;
  return std::ranges::any_of(sections, [](const SectionSlot& section) {
    const Document* components = ComponentsOf(*section.holder);
    return components != nullptr &&
           (components->Find(kEntity) != nullptr || components->Find(kBlockComponent) != nullptr);
  });
}

}  // namespace

void GatherHolders(Document& column, LayoutNote& note) {
  note.holders_in_sections = KeepsHoldersInSections(column, note);
  if (!note.holders_in_sections) return;
  GatherBlockEntities(column, note);
  GatherEntities(column, note);
}

void ScatterHolders(Document& column, const LayoutNote& note) {
  if (!note.holders_in_sections) return;
  ScatterEntities(column, note);
  ScatterBlockEntities(column, note);
}

}  // namespace worldkeep::hytale
