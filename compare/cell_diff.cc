#include "compare/cell_diff.h"

#include <algorithm>
#include <set>

#include "chunks/holder_cells.h"
#include "chunks/unread.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

// The sections in which a record of that kind differs.
std::set<int32_t> DifferingSections(const StoredObject& before, const StoredObject& after,
                                    RecordKind kind) {
  std::set<int32_t> ys;
  for (const auto& [own, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const Record& record : own->records) {
      if (record.id.kind == kind && std::ranges::count(other->records, record) == 0)
        ys.insert(record.id.section);
    }
  }
  return ys;
}

template <class Part>
const Palette<std::string>& NamesIn(const Holder<ChunkStore>& column, int32_t y,
                                    Palette<std::string> Part::*names) {
  static const Part kNothing;
  const Holder<ChunkStore>* section = SectionIn(column, y);
  const Part* part = section == nullptr ? nullptr : section->Get<Part>();
  return (part == nullptr ? kNothing : *part).*names;
}

// Each by its IndexBlockInColumn.
std::map<int32_t, Document> BlockEntitiesIn(const Holder<ChunkStore>& column) {
  std::map<int32_t, Document> all;
  if (const auto* chunk = column.Get<BlockComponentChunk>()) {
    for (const auto& [index, holder] : chunk->block_entities) all[index] = holder.Encode();
  }
  return all;
}

}  // namespace

absl::Status ForEachChangedCell(const StoredObject& before, const StoredObject& after,
                                const games::Traits& game,
                                absl::FunctionRef<void(BlockPos, Effect)> visit) {
  WK_RETURN_IF_ERROR(before.status);
  WK_RETURN_IF_ERROR(after.status);
  const std::set<int32_t> ys = DifferingSections(before, after, RecordKind::kSection);
  if (ys.empty() && DifferingSections(before, after, RecordKind::kBlockEntities).empty())
    return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(const auto was, before.ToColumn(Schema::Default()));
  WK_ASSIGN_OR_RETURN(const auto is, after.ToColumn(Schema::Default()));
  const ColumnPos position = after.address.column;
  const auto is_air = [&game](const std::string& name) {
    return name == kEmpty || name == game.air;
  };
  const auto compare = [&](int32_t y, auto names) {
    const Palette<std::string>& old_names = NamesIn(was, y, names);
    const Palette<std::string>& new_names = NamesIn(is, y, names);
    for (int cell = 0; cell < kSectionCells; ++cell) {
      const std::string& from = old_names.Get(cell);
      const std::string& to = new_names.Get(cell);
      if (from == to || game.IsVoid(from) || (is_air(from) && is_air(to))) continue;
      visit(BlockInColumn(position, y * kSectionCells + cell), is_air(from) ? Effect::kAdded
                                                               : is_air(to) || game.IsVoid(to)
                                                                   ? Effect::kRemoved
                                                                   : Effect::kChanged);
    }
  };
  for (const int32_t y : ys) {
    for (const auto* column : {&was, &is})
      WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(*column, kCells, {y, y})));
    compare(y, &BlockSection::blocks);
    compare(y, &FluidSection::fluids);
  }
  const std::map<int32_t, Document> now = BlockEntitiesIn(is);
  for (const auto& [index, holder] : BlockEntitiesIn(was)) {
    if (!now.contains(index) || now.at(index) != holder)
      visit(BlockInColumn(position, index), Effect::kChanged);
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
