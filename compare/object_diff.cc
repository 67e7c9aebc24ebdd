#include "compare/object_diff.h"

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "codecs/compact_json.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

class Differ {
 public:
  Differ(ObjectDiff& diff, size_t max_details) : diff_(diff), max_details_(max_details) {}

  void Values(const std::string& path, const Value* then, const Value* now) {
    if (!has_room() || (then != nullptr && now != nullptr && *then == *now)) return;
    const bool both = then != nullptr && now != nullptr;
    const Document* old_fields = both ? then->As<Document>() : nullptr;
    const Document* new_fields = both ? now->As<Document>() : nullptr;
    const Array* old_items = both ? then->As<Array>() : nullptr;
    const Array* new_items = both ? now->As<Array>() : nullptr;
    if (old_fields != nullptr && new_fields != nullptr) {
      for (const std::string& key : KeysOf(old_fields, new_fields)) {
        Values(path.empty() ? key : fmt::format("{}.{}", path, key), old_fields->Find(key),
               new_fields->Find(key));
      }
    } else if (old_items != nullptr && new_items != nullptr) {
      for (size_t i = 0; i < std::max(old_items->size(), new_items->size()); ++i) {
        Values(fmt::format("{}[{}]", path, i), i < old_items->size() ? &(*old_items)[i] : nullptr,
               i < new_items->size() ? &(*new_items)[i] : nullptr);
      }
    } else {
      diff_.details.push_back(fmt::format("{}: {} -> {}", path, Show(then), Show(now)));
    }
  }

  absl::Status Columns(ColumnPos position, Document then, Document now) {
    diff_.unread = ChangedUnreadParts(then, now);
    std::map<int32_t, std::pair<Value, Value>> sections;
    for (const auto& [y, holder] : SectionsOf(then)) sections[y].first = *holder;
    for (const auto& [y, holder] : SectionsOf(now)) sections[y].second = *holder;
    for (const auto& [y, both] : sections) {
      if (both.first != both.second)
        WK_RETURN_IF_ERROR(Sections({position, y}, both.first, both.second));
    }
    BlockEntities(position, BlockEntitiesOf(then), BlockEntitiesOf(now));
    Entities(EntitiesOf(then), EntitiesOf(now));
    if (diff_.counts.empty() && diff_.unread.empty())
      ++diff_.counts["columns with only light, ticking or other data"];
    return absl::OkStatus();
  }

 private:
  bool has_room() const { return diff_.details.size() < max_details_; }

  static std::set<std::string> KeysOf(const Document* a, const Document* b) {
    std::set<std::string> keys;
    for (const Document* document : {a, b}) {
      for (const Field& field : document->fields()) keys.insert(field.key);
    }
    return keys;
  }

  static std::string Show(const Value* value) {
    constexpr size_t kLongest = 120;
    if (value == nullptr) return "nothing";
    const std::string text = CompactJson(*value);
    return text.size() <= kLongest ? text : text.substr(0, kLongest) + "...";
  }

  absl::Status Sections(SectionPos at, const Value& then, const Value& now) {
    const auto decode = [](const Value& value) -> absl::StatusOr<Holder<ChunkStore>> {
      WK_ASSIGN_OR_RETURN(auto section,
                          Holder<ChunkStore>::Decode(Schema::Default().chunks(),
                                                     value.is_null() ? Value(Document()) : value));
      section.Ensure(Schema::Default().types().block);
      section.Ensure(Schema::Default().types().fluid);
      return section;
    };
    WK_ASSIGN_OR_RETURN(const auto a, decode(then));
    WK_ASSIGN_OR_RETURN(const auto b, decode(now));
    const auto *blocks_a = a.Get<BlockSection>(), *blocks_b = b.Get<BlockSection>();
    const auto *fluids_a = a.Get<FluidSection>(), *fluids_b = b.Get<FluidSection>();
    const bool has_blocks = blocks_a != nullptr && blocks_b != nullptr;
    const bool has_fluids = fluids_a != nullptr && fluids_b != nullptr;
    if (!has_blocks || !has_fluids) ++diff_.counts["sections that are not understood"];
    for (int cell = 0; cell < kSectionCells; ++cell) {
      const BlockPos block = BlockInColumn(at.column, at.y * kSectionCells + cell);
      if (has_blocks) Blocks(block, cell, *blocks_a, *blocks_b);
      if (has_fluids) Fluids(block, cell, *fluids_a, *fluids_b);
    }
    return absl::OkStatus();
  }

  void Blocks(BlockPos at, int cell, const BlockSection& then, const BlockSection& now) {
    const std::string &was = then.blocks.Get(cell), &is = now.blocks.Get(cell);
    if (was != is) {
      Cell("blocks", at, was, is);
    } else if (then.rotation.Get(cell) != now.rotation.Get(cell)) {
      Cell("blocks", at, was, "turned");
    }
  }

  void Fluids(BlockPos at, int cell, const FluidSection& then, const FluidSection& now) {
    if (then.fluids.Get(cell) != now.fluids.Get(cell)) {
      Cell("fluids", at, "fluid " + then.fluids.Get(cell), now.fluids.Get(cell));
    } else if (then.levels.Get(cell) != now.levels.Get(cell)) {
      Cell("fluids", at, fmt::format("fluid level {}", then.levels.Get(cell)),
           std::to_string(now.levels.Get(cell)));
    }
  }

  void Cell(const char* what, BlockPos at, const std::string& was, const std::string& is) {
    ++diff_.counts[what];
    if (has_room())
      diff_.details.push_back(fmt::format("{} {} {}: {} -> {}", at.x, at.y, at.z, was, is));
  }

  void BlockEntities(ColumnPos column, const Document* then, const Document* now) {
    std::map<std::string, std::pair<const Value*, const Value*>> all;
    for (size_t i = 0; then != nullptr && i < then->fields().size(); ++i)
      all[then->fields()[i].key].first = &then->fields()[i].value;
    for (size_t i = 0; now != nullptr && i < now->fields().size(); ++i)
      all[now->fields()[i].key].second = &now->fields()[i].value;
    for (const auto& [key, both] : all) {
      if (both.first != nullptr && both.second != nullptr && *both.first == *both.second) continue;
      ++diff_.counts["block entities"];
      const BlockPos at = BlockInColumn(column, ParseInteger<int32_t>(key).value_or(0));
      Values(fmt::format("{} {} {}: block entity", at.x, at.y, at.z), both.first, both.second);
    }
  }

  // Those that are the same cancel out, and the rest are paired by UUID.
  void Entities(Array* then, Array* now) {
    std::map<std::optional<Uuid>, std::pair<std::vector<const Value*>, std::vector<const Value*>>>
        all;
    for (size_t i = 0; then != nullptr && i < then->size(); ++i)
      all[UuidOfEntity((*then)[i])].first.push_back(&(*then)[i]);
    for (size_t i = 0; now != nullptr && i < now->size(); ++i) {
      auto& [old, added] = all[UuidOfEntity((*now)[i])];
      const auto same =
          std::ranges::find_if(old, [&](const Value* each) { return *each == (*now)[i]; });
      if (same != old.end()) {
        old.erase(same);
      } else {
        added.push_back(&(*now)[i]);
      }
    }
    for (const auto& [uuid, both] : all) {
      for (size_t i = 0; i < std::max(both.first.size(), both.second.size()); ++i) {
        const Value* was = i < both.first.size() ? both.first[i] : nullptr;
        const Value* is = i < both.second.size() ? both.second[i] : nullptr;
        ++diff_.counts[was == nullptr  ? "entities added"
                       : is == nullptr ? "entities removed"
                                       : "entities changed"];
        Values(uuid ? "entity " + uuid->ToString() : "an entity", was, is);
      }
    }
  }

  ObjectDiff& diff_;
  size_t max_details_;
};

}  // namespace

absl::StatusOr<std::optional<ObjectDiff>> DiffObject(const StoredObject& then,
                                                     const StoredObject& now, size_t max_details) {
  const bool was_there = !absl::IsNotFound(then.status);
  const bool is_there = !absl::IsNotFound(now.status);
  if (!was_there && !is_there) return std::nullopt;
  if (was_there != is_there) return ObjectDiff{is_there ? Effect::kAdded : Effect::kRemoved};
  if (then.status.ok() && now.status.ok() && then.records == now.records) return std::nullopt;
  WK_ASSIGN_OR_RETURN(Content old, then.Unpack());
  WK_ASSIGN_OR_RETURN(Content current, now.Unpack());
  if (old == current) return std::nullopt;
  ObjectDiff diff;
  auto *a = std::get_if<Document>(&old), *b = std::get_if<Document>(&current);
  if (now.address.kind == ObjectKind::kColumn) {
    WK_RETURN_IF_ERROR(
        At(now.address.ToString(),
           Differ(diff, max_details).Columns(now.address.column, std::move(*a), std::move(*b))));
  } else if (a != nullptr && b != nullptr) {
    const Value was(std::move(*a)), is(std::move(*b));
    Differ(diff, max_details).Values("", &was, &is);
  }
  return diff;
}

}  // namespace worldkeep
