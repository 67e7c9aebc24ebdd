#include "jobs/box_copy.h"

#include <algorithm>
#include <set>

#include "chunks/column_access.h"
#include "chunks/holder_cells.h"
#include "chunks/placement.h"
#include "chunks/section_change.h"
#include "chunks/unread.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

struct CellContent {
  std::string block = kEmpty;
  uint8_t rotation = 0;
  uint16_t filler = 0;
  bool ticking = false;
  uint8_t support = 0;
  std::string fluid = kEmpty;
  uint8_t level = 0;
  uint8_t game_data = 0;

  friend bool operator==(const CellContent&, const CellContent&) = default;
};

CellContent ContentAt(const Holder<ChunkStore>& column, BlockPos at) {
  CellContent content;
  const Holder<ChunkStore>* section = SectionIn(column, at.y >> 5);
  if (section == nullptr) return content;
  const int cell = CellOf(at);
  if (const auto* blocks = section->Get<BlockSection>()) {
    content = {blocks->blocks.Get(cell), blocks->rotation.Get(cell), blocks->filler.Get(cell),
               blocks->ticking.Contains(cell)};
  }
  if (const auto* physics = section->Get<BlockPhysics>())
    content.support = physics->support.Get(cell);
  if (const auto* fluids = section->Get<FluidSection>()) {
    content.fluid = fluids->fluids.Get(cell);
    content.level = fluids->levels.Get(cell);
  }
  if (const auto* data = section->Get<GameData>()) content.game_data = data->cells.Get(cell);
  return content;
}

void PutContent(Holder<ChunkStore>& column, BlockPos at, const CellContent& content) {
  const Schema& schema = Schema::Default();
  const int cell = CellOf(at);
  BlockSection& blocks = HolderParts(schema, column).EditBlocks(at.y >> 5);
  blocks.blocks.Set(cell, content.block);
  blocks.rotation.Set(cell, content.rotation);
  blocks.filler.Set(cell, content.filler);
  blocks.ticking.Set(cell, content.ticking);
  Holder<ChunkStore>& section = column.Get<ChunkColumn>()->sections.at(at.y >> 5);
  if (content.support != 0 || section.Get<BlockPhysics>() != nullptr)
    section.Ensure(schema.types().block_physics)->support.Set(cell, content.support);
  if (auto* data = section.Get<GameData>()) data->cells.Set(cell, content.game_data);
  FluidSection& fluids = *section.Ensure(schema.types().fluid);
  fluids.fluids.Set(cell, content.fluid);
  fluids.levels.Set(cell, content.level);
}

// The part of a box that lies in a column, once that has been moved by `by`.
Box Within(const Box& box, ColumnPos column, BlockPos by) {
  const BlockPos low = Plus(BlockInColumn(column, 0), by);
  return {{std::max(box.min.x, low.x), box.min.y, std::max(box.min.z, low.z)},
          {std::min(box.max.x, low.x + 31), box.max.y, std::min(box.max.z, low.z + 31)}};
}

// The heights of the source at which either side has a section.
std::set<int32_t> LayersOf(const PlacedColumn& from, const Box& part, int32_t rise,
                           const PlacedColumn& to) {
  std::set<int32_t> layers;
  for (const auto& [column, by] : {std::pair(&from, 0), std::pair(&to, rise)}) {
    const auto* all = column->holder.Get<ChunkColumn>();
    if (all == nullptr) continue;
    for (const auto& [section, holder] : all->sections) {
      const int32_t low = section * kSectionSize - by;
      for (int32_t y = std::max(low, part.min.y); y <= std::min(low + 31, part.max.y); ++y)
        layers.insert(y);
    }
  }
  return layers;
}

absl::Status CopyBlockEntities(const PlacedColumn& from, const Box& part, BlockPos offset,
                               PlacedColumn& to, const games::Traits& game) {
  const Schema& schema = Schema::Default();
  const auto is_copied = [&](BlockPos was) {
    return part.Contains(was) && !game.IsVoid(ContentAt(from.holder, was).block) &&
           !game.IsVoid(ContentAt(to.holder, Plus(was, offset)).block);
  };
  std::map<int32_t, Holder<ChunkStore>> coming;
  const auto* source = from.holder.Get<BlockComponentChunk>();
  for (size_t i = 0; source != nullptr && i < source->block_entities.size(); ++i) {
    const BlockPos was = BlockInColumn(from.position, source->block_entities[i].index);
    if (!is_copied(was)) continue;
    const BlockPos at = Plus(was, offset);
    Document holder = source->block_entities[i].holder.Encode();
    if (at != was) PlaceBlockEntity(holder, at);
    WK_ASSIGN_OR_RETURN(coming[IndexBlockInColumn(at.x, at.y, at.z)],
                        Holder<ChunkStore>::Decode(schema.chunks(), holder));
  }
  if (coming.empty() && to.holder.Get<BlockComponentChunk>() == nullptr) return absl::OkStatus();
  std::vector<BlockEntity>& all =
      to.holder.Ensure(schema.types().block_component_chunk)->block_entities;
  std::erase_if(all, [&](const BlockEntity& each) {
    return !coming.contains(each.index) &&
           is_copied(Plus(BlockInColumn(to.position, each.index), offset, -1));
  });
  for (BlockEntity& each : all) {
    if (auto other = coming.extract(each.index)) each.holder = std::move(other.mapped());
  }
  for (auto& [index, holder] : coming) all.push_back({index, std::move(holder)});
  return absl::OkStatus();
}

}  // namespace

absl::Status CopyBox(const PlacedColumn& from, const Box& box, BlockPos offset, PlacedColumn& to,
                     const games::Traits& game, Counts& counts) {
  const Box part = Within(Within(box, from.position, {}), to.position, Plus({}, offset, -1));
  constexpr Contents kNeeded = kCellsAndHolders | kSupport;
  WK_RETURN_IF_ERROR(
      RefuseUnread(UnreadPartsOf(from.holder, kNeeded, {part.min.y >> 5, part.max.y >> 5})));
  WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(
      to.holder, kNeeded, {(part.min.y + offset.y) >> 5, (part.max.y + offset.y) >> 5})));
  SectionChanges changes(Schema::Default(), to.holder, to.position);
  for (const int32_t y : LayersOf(from, part, offset.y, to)) {
    for (int32_t z = part.min.z; z <= part.max.z; ++z) {
      for (int32_t x = part.min.x; x <= part.max.x; ++x) {
        const BlockPos at = Plus({x, y, z}, offset);
        const CellContent content = ContentAt(from.holder, {x, y, z});
        const CellContent old = ContentAt(to.holder, at);
        if (content == old) continue;
        if (game.IsVoid(content.block) || game.IsVoid(old.block)) {
          ++counts["cells that stay, since one side was never generated"];
          continue;
        }
        WK_RETURN_IF_ERROR(AtBlock(at, CheckHeight(at.y >> 5, {})));
        PutContent(to.holder, at, content);
        changes.Add(at.y >> 5, {});
        if (!box.Contains(WholeBlock::Of({x, y, z}, content.block, content.filler).origin) ||
            !box.Contains(WholeBlock::Of({x, y, z}, old.block, old.filler).origin))
          ++counts["cells of large blocks that the box cuts through"];
      }
    }
  }
  Spill ignored;
  WK_RETURN_IF_ERROR(changes.Finish(to.holder, {.block_entities = true}, ignored));
  return CopyBlockEntities(from, part, offset, to, game);
}

bool StandsIn(const Box& box, Value& entity) {
  auto* holder = entity.As<Document>();
  const std::optional<Vector3> position = holder == nullptr ? std::nullopt : PositionOf(*holder);
  const std::optional<BlockPos> at = position ? BlockOf(*position) : std::nullopt;
  return at && box.Contains(*at);
}

}  // namespace worldkeep
