#include "luanti/column/settle.h"

#include <algorithm>
#include <set>

#include "chunks/block_change.h"
#include "chunks/column_access.h"
#include "luanti/column/light.h"
#include "luanti/column/node_holders.h"
#include "luanti/column/node_light.h"
#include "luanti/column/objects.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::luanti {
namespace {

absl::Status NeverGenerated() {
  return FailedPrecondition("Luanti has not generated it; go there in the game first");
}

std::set<int32_t> DifferingSections(const Sections& before, const Sections& now) {
  std::set<int32_t> ys;
  for (const auto& [y, holder] : now.holders()) {
    if (!before.holders().contains(y) || *before.holders().at(y) != *holder) ys.insert(y);
  }
  return ys;
}

void Store(Sections& sections, const std::set<int32_t>& ys) {
  for (const int32_t y : ys) *sections.holders().at(y) = sections.Find(y)->Encode();
}

// Adds the cells that matter for light to `changed`. A map block that is new is as its writer says.
absl::Status SettleNodes(SectionPos at, const Section& was, Section& is,
                         std::vector<int32_t>& changed) {
  const uint16_t air = is.IdOf(kAir);
  for (int cell = 0; cell < kSectionCells; ++cell) {
    const int32_t index = at.y * kSectionCells + cell;
    const auto refuse = [&](const absl::Status& why) {
      return AtBlock(BlockInColumn(at.column, index), why);
    };
    std::optional<BlockNote>& note = is.blocks[EighthOfCell(cell)];
    const bool existed = was.blocks[EighthOfCell(cell)].has_value();
    if (!note) {
      if (is.NameAt(cell) == kEmpty) continue;
      return refuse(existed ? Invalid("its section has lost the component WorldkeepGameData")
                            : NeverGenerated());
    }
    if (is.NameAt(cell) == kEmpty) is.ids[cell] = air;
    const bool same_node = was.NameAt(cell) == is.NameAt(cell);
    if (!existed || (same_node && was.param1[cell] == is.param1[cell])) continue;
    if (was.IsVoid(cell)) return refuse(NeverGenerated());
    if (is.IsVoid(cell)) return refuse(Invalid("only Luanti puts \"{}\" in a cell", kIgnore));
    note->flags |= BlockNote::kWorthSending;
    changed.push_back(index);
  }
  return absl::OkStatus();
}

absl::Status CheckStored(Sections& sections, MapPos block) {
  const Section* section = sections.Find(block.section().y);
  return section != nullptr && section->blocks[block.eighth()] ? absl::OkStatus()
                                                               : NeverGenerated();
}

absl::Status CheckBlockEntities(ColumnPos position, Document& column, Sections& sections) {
  const Document* all = BlockEntitiesOf(column);
  std::map<MapPos, NodeHolders> by_block;
  for (size_t i = 0; all != nullptr && i < all->fields().size(); ++i) {
    const auto& [key, holder] = all->fields()[i];
    const std::optional<int32_t> index = ParseInteger<int32_t>(key);
    if (!index || holder.As<Document>() == nullptr)
      return Invalid("a block entity is not a holder");
    by_block[MapPos::In({position, *index >> 15}, EighthOfCell(*index))][NodeOfCell(*index)] =
        *holder.As<Document>();
  }
  for (const auto& [block, holders] : by_block) {
    std::string bytes;
    absl::Status status = CheckStored(sections, block);
    status.Update(WriteMetadata(holders, {}, bytes));
    status.Update(WriteTimers(holders, {}, bytes));
    WK_RETURN_IF_ERROR(At("a block entity in " + block.ToString(), status));
  }
  return absl::OkStatus();
}

absl::Status CheckEntities(ColumnPos position, Document& column, Sections& sections) {
  const Array* all = EntitiesOf(column);
  std::map<MapPos, Array> by_block;
  for (size_t i = 0; all != nullptr && i < all->size(); ++i) {
    WK_ASSIGN_OR_RETURN(const MapPos home, HomeOf((*all)[i], position));
    by_block[home].push_back((*all)[i]);
  }
  for (const auto& [block, entities] : by_block) {
    std::string bytes;
    absl::Status status = CheckStored(sections, block);
    status.Update(WriteObjects(entities, bytes));
    WK_RETURN_IF_ERROR(At("an entity in " + block.ToString(), status));
  }
  return absl::OkStatus();
}

// Whether the light of a cell that is put back, and that of the cell across the border, cannot both
// be right.
bool LightClashes(const Section& was, const Section& is, int cell, const Section& other,
                  int across) {
  if (was.param1[cell] == is.param1[cell] || is.IsVoid(cell) || other.IsVoid(across)) return false;
  const bool passes = is.param1[cell] != 0 || is.NameAt(cell) == kAir;
  if (other.param1[across] == 0 && other.NameAt(across) != kAir) return false;
  return std::ranges::any_of(std::array{0, 4}, [&](int bank) {
    const int old = was.param1[cell] >> bank & 15;
    const int own = is.param1[cell] >> bank & 15;
    const int next = other.param1[across] >> bank & 15;
    return passes ? std::abs(own - next) > 1 : next > 0 && next == old - 1;
  });
}

}  // namespace

absl::Status SettleEdit(ColumnPos position, Document before, Document& column) {
  Sections was(before);
  Sections given(column);
  Sections now(column);
  std::set<int32_t> touched = DifferingSections(was, now);
  std::vector<int32_t> changed;
  const Section absent;
  for (const int32_t y : touched) {
    Section* is = now.Find(y);
    WK_RETURN_IF_ERROR(now.fault());
    const Section* old = was.Find(y);
    WK_RETURN_IF_ERROR(SettleNodes({position, y}, old == nullptr ? absent : *old, *is, changed));
  }
  Relight(was, given, now, changed, touched);
  WK_RETURN_IF_ERROR(CheckBlockEntities(position, column, now));
  WK_RETURN_IF_ERROR(CheckEntities(position, column, now));
  Store(now, touched);
  KeepSections(column, [&](int32_t y) { return !touched.contains(y) || !now.Find(y)->empty(); });
  return SectionsOf(column).empty() ? NeverGenerated() : absl::OkStatus();
}

absl::Status MarkSeams(ColumnPos position, Area area, absl::FunctionRef<Document(ColumnPos)> stored,
                       Document& column) {
  constexpr int kLast = kSectionSize - 1;
  Document before;
  Sections now(column);
  std::set<int32_t> touched;
  for (const auto& [dx, dz] : {std::pair(-1, 0), {1, 0}, {0, -1}, {0, 1}}) {
    const ColumnPos next{position.x + dx, position.z + dz};
    if (area.Contains(next)) continue;
    if (before.empty()) before = stored(position);
    Document neighbour = stored(next);
    Sections was(before);
    Sections around(neighbour);
    for (const int32_t y : DifferingSections(was, now)) {
      const Section* old = was.Find(y);
      const Section* other = around.Find(y);
      Section* is = now.Find(y);
      for (int i = 0; old != nullptr && other != nullptr && is != nullptr && i < kMapCells; ++i) {
        const int x = dx == 0 ? i & kLast : dx < 0 ? 0 : kLast;
        const int z = dz == 0 ? i & kLast : dz < 0 ? 0 : kLast;
        const int cell = IndexInSection(x, i >> 5, z);
        std::optional<BlockNote>& note = is->blocks[EighthOfCell(cell)];
        if (!note || !LightClashes(*old, *is, cell, *other, IndexInSection(x + dx, i >> 5, z + dz)))
          continue;
        note->DoubtLight();
        touched.insert(y);
      }
    }
  }
  Store(now, touched);
  return absl::OkStatus();
}

}  // namespace worldkeep::luanti
