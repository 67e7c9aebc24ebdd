// Each step lists what differs in one part of the two columns, and takes that part out of both.
// What is left in the end has to be equal, so a difference that no step knows is never lost.
#include "service/encodings/column_changes.h"

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "chunks/model_form.h"
#include "records/column_records.h"
#include "records/packing.h"
#include "records/record_documents.h"
#include "util/byte_io.h"
#include "util/text.h"
#include "wire/plain_document.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxChangedCells = 1024;

// Records of one group are unpacked together or not at all.
RecordId GroupOf(RecordId id) {
  return {id.kind == RecordKind::kTicking ? RecordKind::kSection : id.kind, id.section};
}

std::set<RecordId> DifferingGroups(const std::vector<Record>& a, const std::vector<Record>& b) {
  std::set<RecordId> groups;
  for (const auto& [own, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const Record& record : *own) {
      const auto found = std::ranges::lower_bound(*other, record.id, {}, &Record::id);
      if (found == other->end() || *found != record) groups.insert(GroupOf(record.id));
    }
  }
  return groups;
}

// The column with a null or an empty list for what the other groups hold.
absl::StatusOr<Document> UnpackGroups(std::vector<Record> records, const std::set<RecordId>& groups,
                                      Heights heights) {
  std::erase_if(records, [&groups](const Record& each) {
    return each.id.kind != RecordKind::kLayout && !groups.contains(GroupOf(each.id));
  });
  WK_ASSIGN_OR_RETURN(RecordDocuments documents, UnpackRecords(records));
  documents.try_emplace({RecordKind::kSurface});
  WK_ASSIGN_OR_RETURN(Document column, JoinColumn(std::move(documents)));
  KeepSections(column, std::bind_front(&Heights::Contains, heights));
  return column;
}

// Takes the component out of its holder. One that is missing or cannot be read has its defaults.
template <class T>
T TakeComponent(Holder<ChunkStore>& holder, ComponentType<ChunkStore, T> type) {
  T* found = holder.Get<T>();
  if (found == nullptr) return {};
  T taken = std::move(*found);
  holder.Remove(type.name());
  return taken;
}

template <class Key>
void ForEachChanged(const Palette<Key>& before, const Palette<Key>& after,
                    absl::FunctionRef<void(int cell, const Key&)> visit) {
  const auto& old = before.layout();
  const auto& now = after.layout();
  // Where each id means the same on both sides, only rows whose bytes differ need a look.
  std::map<uint16_t, const Key*> keys;
  for (const auto& entry : old.entries) keys[entry.id] = &entry.key;
  const bool same_ids = old.cells.size() == kSectionCells && now.cells.size() == kSectionCells &&
                        std::ranges::all_of(now.entries, [&keys](const auto& entry) {
                          return !keys.contains(entry.id) || *keys.at(entry.id) == entry.key;
                        });
  if (old.cells.empty() && now.cells.empty() && before.Get(0) == after.Get(0)) return;
  for (int row = 0; row < kSectionCells; row += kSectionSize) {
    if (same_ids && std::memcmp(old.cells.data() + row, now.cells.data() + row, kSectionSize) == 0)
      continue;
    for (int cell = row; cell < row + kSectionSize; ++cell) {
      if (before.Get(cell) != after.Get(cell)) visit(cell, after.Get(cell));
    }
  }
}

class ChangeFinder {
 public:
  ChangeFinder(ColumnPos position, const Form& form) : position_(position), form_(form) {}

  std::optional<v1::ColumnChanges> Between(Document before, Document after) {
    InSections(before, after);
    InHeights(before, after);
    InBlockEntities(before, after);
    InEntities(before, after);
    InComponents(before, after);
    if (failed_ || before != after) return std::nullopt;
    for (auto& [index, cell] : cells_) {
      const BlockPos at = BlockInColumn(position_, index);
      cell.set_x(at.x);
      cell.set_y(at.y);
      cell.set_z(at.z);
      *changes_.add_cells() = std::move(cell);
    }
    return std::move(changes_);
  }

 private:
  using Cell = v1::ColumnChanges::Cell;

  Cell& CellAt(int32_t index) {
    failed_ = failed_ || (cells_.size() == kMaxChangedCells && !cells_.contains(index));
    return failed_ ? discarded_ : cells_[index];
  }

  void Encode(const Value& value, v1::AnyHolder& out) {
    failed_ = failed_ || !IsHolder(value);
    if (failed_) return;
    const Document& holder = *value.As<Document>();
    if (form_.encoding != v1::ENCODING_PACKED && !form_.is_hytale())
      return HolderToPlain(holder, *out.mutable_plain());
    absl::StatusOr<std::string> bytes =
        form_.is_hytale() ? ToBson(holder) : ToCapnp(holder, VoxelPacker());
    failed_ = !bytes.ok();
    *(form_.is_hytale() ? out.mutable_bson() : out.mutable_packed()) =
        std::move(bytes).value_or("");
  }

  void InLight(int32_t y, const Light& before, const Light& after,
               google::protobuf::RepeatedField<int32_t>& stale) {
    const auto fields = [](const Light::Layout& each) {
      return std::tie(each.tree, each.change_id, each.change_counter);
    };
    if (fields(before.layout()) == fields(after.layout())) return;
    failed_ = failed_ || after.current();
    stale.Add(y);
  }

  void InSection(int32_t y, const Document& old_section, const Document& new_section) {
    const Schema& schema = Schema::Default();
    auto before = Holder<ChunkStore>::Decode(schema.chunks(), old_section);
    auto after = Holder<ChunkStore>::Decode(schema.chunks(), new_section);
    failed_ = failed_ || !before.ok() || !after.ok();
    if (failed_) return;
    const auto take = [&](auto type) {
      return std::pair(TakeComponent(*before, type), TakeComponent(*after, type));
    };
    const auto [old_blocks, blocks] = take(schema.types().block);
    const auto [old_fluids, fluids] = take(schema.types().fluid);
    const auto [old_physics, physics] = take(schema.types().block_physics);
    failed_ = before->Encode() != after->Encode() ||
              old_blocks.migration_version != blocks.migration_version;
    InLight(y, old_blocks.local_light, blocks.local_light, *changes_.mutable_stale_local_light());
    InLight(y, old_blocks.global_light, blocks.global_light,
            *changes_.mutable_stale_global_light());
    if (failed_) return;

    const auto at = [&](int cell) -> Cell& { return CellAt(y * kSectionCells + cell); };
    ForEachChanged<std::string>(old_blocks.blocks, blocks.blocks,
                                [&](int cell, const std::string& to) { at(cell).set_block(to); });
    ForEachChanged<uint8_t>(old_blocks.rotation, blocks.rotation,
                            [&](int cell, uint8_t to) { at(cell).set_rotation(to); });
    ForEachChanged<uint16_t>(old_blocks.filler, blocks.filler,
                             [&](int cell, uint16_t to) { at(cell).set_filler(to); });
    ForEachChanged<std::string>(old_fluids.fluids, fluids.fluids,
                                [&](int cell, const std::string& to) { at(cell).set_fluid(to); });
    const auto in_levels = [&](const Levels& old, const Levels& now, void (Cell::*set)(uint32_t)) {
      if (old.bytes() == now.bytes()) return;
      for (int cell = 0; cell < kSectionCells; ++cell) {
        if (old.Get(cell) != now.Get(cell)) (at(cell).*set)(now.Get(cell));
      }
    };
    in_levels(old_fluids.levels, fluids.levels, &Cell::set_fluid_level);
    in_levels(old_physics.support, physics.support, &Cell::set_support);
    if (old_blocks.ticking.bytes() == blocks.ticking.bytes()) return;
    for (int cell = 0; cell < kSectionCells; ++cell) {
      const bool ticks = blocks.ticking.Contains(cell);
      if (old_blocks.ticking.Contains(cell) != ticks) at(cell).set_ticking(ticks);
    }
  }

  void InSections(Document& before, Document& after) {
    const std::vector<SectionSlot> sections = SectionsOf(after);
    std::map<int32_t, const Value*> old_sections;
    for (const auto& [y, section] : SectionsOf(before)) old_sections[y] = section;
    if (sections.empty() || old_sections.empty()) return;
    static const auto* const kAir = new Value(Schema::Default().NewSection().Encode());
    for (const auto& [y, section] : sections) {
      const auto found = old_sections.extract(y);
      const Value& old = found ? *found.mapped() : *kAir;
      if (found && old == *section) continue;
      const size_t listed = cells_.size();
      failed_ = failed_ || old.As<Document>() == nullptr || section->As<Document>() == nullptr;
      if (!failed_) InSection(y, *old.As<Document>(), *section->As<Document>());
      // Only a cell tells the reader of a new section.
      failed_ = failed_ || (!found && cells_.size() == listed);
    }
    failed_ = failed_ || !old_sections.empty();
    for (Document* column : {&before, &after}) KeepSections(*column, [](int32_t) { return false; });
  }

  void InHeights(Document& before, Document& after) {
    const auto take = [](Document& column) {
      Document* surface = ComponentOf(column, "BlockChunk");
      Bytes* heights = surface == nullptr ? nullptr : surface->Get<Bytes>("Heights");
      return heights == nullptr ? Bytes() : std::exchange(*heights, {});
    };
    const Bytes old = take(before);
    const Bytes now = take(after);
    if (old == now) return;
    failed_ = failed_ || old.size() != now.size() || now.size() != kMapCells * sizeof(int16_t);
    for (int cell = 0; !failed_ && cell < kMapCells; ++cell) {
      const auto y = LoadLittle<int16_t>(now.data(), cell);
      if (y == LoadLittle<int16_t>(old.data(), cell)) continue;
      v1::ColumnChanges::Height& height = *changes_.add_heights();
      height.set_map_cell(cell);
      height.set_y(y);
    }
  }

  void InBlockEntities(Document& before, Document& after) {
    const auto take = [this](Document& column) {
      std::map<int32_t, Value> by_index;
      Document* all = EnsureBlockEntities(column);
      if (all == nullptr) return by_index;
      for (Field& each : all->fields()) {
        const std::optional<int32_t> index = ParseInteger<int32_t>(each.key);
        failed_ = failed_ || !index || !by_index.emplace(*index, std::move(each.value)).second;
      }
      *all = {};
      return by_index;
    };
    std::map<int32_t, Value> old = take(before);
    for (const auto& [index, holder] : take(after)) {
      const auto found = old.extract(index);
      if (!found || found.mapped() != holder) Encode(holder, *CellAt(index).mutable_block_entity());
    }
    for (const auto& [index, holder] : old) CellAt(index).mutable_block_entity();
  }

  void InEntities(Document& before, Document& after) {
    Array* old = EnsureEntities(before);
    const Array* now = EnsureEntities(after);
    if (old == nullptr || now == nullptr || *old == *now) return;
    v1::ColumnChanges::Entities& list = *changes_.mutable_entities();
    for (const Value& entity : *now) Encode(entity, *list.add_holders());
    *old = *now;
  }

  // Only those for which a Column has no fields of its own.
  void InComponents(Document& before, Document& after) {
    static constexpr std::array kWithFields = {"ChunkColumn", "BlockChunk", "EnvironmentChunk",
                                               "BlockComponentChunk", "EntityChunk"};
    Document* old = ComponentsOf(before);
    Document* now = ComponentsOf(after);
    if (old == nullptr || now == nullptr) return;
    Document changed;
    for (const Field& field : now->fields()) {
      const Value* was = old->Find(field.key);
      if ((was != nullptr && *was == field.value) || std::ranges::count(kWithFields, field.key) > 0)
        continue;
      changed.fields().push_back(field);
      old->Set(field.key, field.value);
    }
    if (!changed.empty())
      Encode(Document{{"Components", std::move(changed)}}, *changes_.mutable_components());
    for (Document* each : {old, now}) std::ranges::stable_sort(each->fields(), {}, &Field::key);
  }

  ColumnPos position_;
  const Form& form_;
  v1::ColumnChanges changes_;
  std::map<int32_t, Cell> cells_;  // by IndexBlockInColumn
  Cell discarded_;
  bool failed_ = false;
};

}  // namespace

std::optional<v1::ColumnChanges> ChangesOf(const ColumnUpdate& update, const Form& form) {
  if (update.before.empty()) return std::nullopt;
  const std::set<RecordId> groups = DifferingGroups(update.before, update.after);
  absl::StatusOr<Document> before = UnpackGroups(update.before, groups, form.heights);
  absl::StatusOr<Document> after = UnpackGroups(update.after, groups, form.heights);
  if (!before.ok() || !after.ok()) return std::nullopt;
  return ChangeFinder(update.object.address.column, form)
      .Between(*std::move(before), *std::move(after));
}

}  // namespace worldkeep
