// The calls of a ChunkStore that change blocks, fluids and block entities.
#include <algorithm>

#include "chunks/cell_request.h"
#include "chunks/live_parts.h"
#include "chunks/placement.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

using Chunk = Ref<ChunkStore>;

constexpr double kMaxFillCells = 1 << 24;
constexpr BlockPos kLargeBlockReach{16, 16, 16};

absl::StatusOr<uint16_t> FillerOf(BlockPos offset) {
  const auto [x, y, z] = offset;
  if (std::min({x, y, z}) < -16 || std::max({x, y, z}) > 15 || offset == BlockPos()) {
    return Invalid("{} {} {} is not the offset of a further cell: each is -16 to 15, not all 0", x,
                   y, z);
  }
  return IndexInSection(x, y, z);
}

// The part of the box in each section that it reaches.
std::vector<Box> BySection(Box box) {
  std::vector<Box> parts;
  box.columns().ForEach([&](ColumnPos column) {
    for (int32_t y = box.min.y >> 5; y <= box.max.y >> 5; ++y) {
      const BlockPos low{column.x << 5, y << 5, column.z << 5};
      parts.push_back(
          {{std::max(low.x, box.min.x), std::max(low.y, box.min.y), std::max(low.z, box.min.z)},
           {std::min(low.x | 31, box.max.x), std::min(low.y | 31, box.max.y),
            std::min(low.z | 31, box.max.z)}});
    }
  });
  return parts;
}

void ForEachCell(Box box, absl::FunctionRef<void(BlockPos)> visit) {
  for (int32_t y = box.min.y; y <= box.max.y; ++y) {
    for (int32_t z = box.min.z; z <= box.max.z; ++z) {
      for (int32_t x = box.min.x; x <= box.max.x; ++x) visit({x, y, z});
    }
  }
}

// Nothing is changed through the parts.
std::vector<BlockPos> CellsInReplica(const Schema& schema, const Holder<ChunkStore>& replica,
                                     ColumnPos position, const WholeBlock& block) {
  return block.CellsIn(HolderParts(schema, const_cast<Holder<ChunkStore>&>(replica)), position);
}

}  // namespace

// What a save or an earlier release has put outside the world's heights can still be changed.
absl::Status ChunkStore::CheckWritable(BlockPos position) const {
  WK_RETURN_IF_ERROR(Check(position, {}));
  if (heights_.Contains(SectionOf(position).y)) return absl::OkStatus();
  const Chunk section = SectionAt(SectionOf(position));
  const BlockSection* blocks = Get(section, schema_.types().block);
  const FluidSection* fluids = Get(section, schema_.types().fluid);
  if ((blocks != nullptr && !IsAllEmpty(blocks->blocks)) ||
      (fluids != nullptr && !IsAllEmpty(fluids->fluids)))
    return absl::OkStatus();
  return AtBlock(position, CheckHeight(SectionOf(position).y, heights_));
}

absl::Status ChunkStore::CheckBlock(BlockPos position, std::string_view block) const {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  return AtBlock(position, CheckBlockChange(Parts(*this, ColumnOf(position)), position, block));
}

// Whether the block there can be removed from the other columns that it may reach into.
absl::Status ChunkStore::CheckCellsAround(BlockPos position) const {
  for (const auto& [other, blocks] : SpillOf(Parts(*this, ColumnOf(position)), position).removed) {
    const WholeBlock& block = blocks.front();
    if (columns_.contains(other)) {
      const Parts column(*this, other);
      for (const BlockPos cell : block.CellsIn(column, other))
        WK_RETURN_IF_ERROR(
            AtBlock(position, AtBlock(cell, CheckBlockChange(column, cell, kEmpty))));
    } else if (ColumnOf(block.origin) == other && ReadOnlyColumn(other) == nullptr) {
      return AtBlock(position, At("it has a cell in another column", NotOurs(block.origin)));
    }
  }
  return absl::OkStatus();
}

// Only where there is light to drop, or one block would have nine columns saved.
void ChunkStore::DropLightAround(ColumnPos position, Heights heights) {
  Area::Around(position, 1).ForEach([&](ColumnPos other) {
    const auto column = columns_.find(other);
    if (column == columns_.end()) return;
    const auto& sections = column->second.sections;
    for (auto each = sections.lower_bound(heights.min);
         each != sections.end() && each->first <= heights.max; ++each) {
      const BlockSection* blocks = Get(each->second, schema_.types().block);
      if (blocks != nullptr && blocks->global_light.current())
        Touch(each->second, schema_.types().block)->global_light.Invalidate();
    }
  });
}

std::vector<BlockPos> ChunkStore::ReplaceBlock(BlockPos position, std::string_view block,
                                               Reach reach) {
  Spill spill;
  Parts own(*this, ColumnOf(position));
  std::vector<BlockPos> changed = ChangeBlock(schema_, own, position, block, spill);
  for (const auto& [other, blocks] : spill.removed) {
    const WholeBlock& old = blocks.front();
    if (const Holder<ChunkStore>* replica = ReadOnlyColumn(other)) {
      const std::vector<BlockPos> cells = CellsInReplica(schema_, *replica, other, old);
      if (reach == Reach::kAcrossBorders && !cells.empty())
        forward_({.edit = {cells.front(), kEmpty}, .removes = old.name}, position);
    }
    if (!columns_.contains(other)) continue;
    Parts column(*this, other);
    const std::vector<BlockPos> cells = old.CellsIn(column, other);
    Spill ignored;
    if (!cells.empty())
      std::ranges::copy(ChangeBlock(schema_, column, cells.front(), kEmpty, ignored),
                        std::back_inserter(changed));
  }
  if (spill.light) DropLightAround(ColumnOf(position), *spill.light);
  std::ranges::copy(changed, std::back_inserter(edits_.cells));
  return changed;
}

void ChunkStore::DropBlockEntity(BlockPos position, RemoveReason reason) {
  if (const Chunk ref = BlockEntityAt(position)) any().Destroy(ref.any(), reason).IgnoreError();
}

void ChunkStore::DropBlockEntities(std::shared_ptr<const std::vector<BlockPos>> cells) {
  commands().Run([this, cells = std::move(cells)] {
    for (const BlockPos cell : *cells) DropBlockEntity(cell);
  });
  commands().PlayBack();
}

absl::Status ChunkStore::SetBlock(BlockPos position, std::string_view block) {
  return SetBlock(position, block, Reach::kAcrossBorders);
}

absl::Status ChunkStore::SetBlock(BlockPos position, std::string_view block, Reach reach) {
  WK_RETURN_IF_ERROR(CheckBlock(position, block));
  if (BlockAt(Parts(*this, ColumnOf(position)), position) == block &&
      !waiting_.contains(SectionOf(position)))
    return absl::OkStatus();
  WK_RETURN_IF_ERROR(CheckCellsAround(position));
  const auto changed = std::make_shared<std::vector<BlockPos>>();
  Change<BlockSection>(position, schema_.types().block,
                       [=, this, name = std::string(block)](BlockSection&) {
                         *changed = ReplaceBlock(position, name, reach);
                       });
  DropBlockEntities(changed);
  return absl::OkStatus();
}

void ChunkStore::SetShape(BlockPos position, uint8_t rotation, std::optional<uint16_t> filler) {
  Change<BlockSection>(position, schema_.types().block, [=, this](BlockSection& section) {
    const int cell = CellOf(position);
    if (section.rotation.Get(cell) == rotation && (!filler || section.filler.Get(cell) == *filler))
      return;
    section.rotation.Set(cell, rotation);
    if (filler) section.filler.Set(cell, *filler);
    edits_.cells.push_back(position);
  });
}

std::set<BlockPos> ChunkStore::CellsOfBlock(BlockPos origin, const std::string& block) const {
  std::set<BlockPos> all;
  const WholeBlock whole{origin, block};
  Area::Around(ColumnOf(origin), 1).ForEach([&](ColumnPos column) {
    const Holder<ChunkStore>* replica = ReadOnlyColumn(column);
    if (replica == nullptr && !columns_.contains(column)) return;
    for (const BlockPos cell : replica != nullptr ? CellsInReplica(schema_, *replica, column, whole)
                                                  : whole.CellsIn(Parts(*this, column), column))
      all.insert(cell);
  });
  return all;
}

absl::Status ChunkStore::SetBlock(BlockPos position, const PlacedBlock& placed) {
  WK_RETURN_IF_ERROR(CheckBlock(position, placed.block));
  WK_RETURN_IF_ERROR(AtBlock(position, CheckRotation(placed.rotation)));
  if (placed.block == kEmpty && (placed.rotation != 0 || !placed.further_cells.empty()))
    return AtBlock(position, Invalid("air has no rotation and no further cells"));
  if (!placed.further_cells.empty()) WK_RETURN_IF_ERROR(CheckWithinWorld(position));
  std::map<BlockPos, uint16_t> fillers = {{position, 0}};
  for (const BlockPos offset : placed.further_cells) {
    const absl::StatusOr<uint16_t> filler = FillerOf(offset);
    WK_RETURN_IF_ERROR(AtBlock(position, filler.status()));
    fillers[Plus(position, offset)] = *filler;
  }
  const auto is_ours = [this](BlockPos cell) { return ReadOnlyColumn(ColumnOf(cell)) == nullptr; };
  for (const auto& [cell, filler] : fillers) {
    WK_RETURN_IF_ERROR(is_ours(cell) ? CheckBlock(cell, placed.block)
                                     : AtBlock(cell, CheckHeight(SectionOf(cell).y, heights_)));
    if (is_ours(cell)) WK_RETURN_IF_ERROR(CheckCellsAround(cell));
  }

  const bool is_there = std::ranges::equal(CellsOfBlock(position, placed.block), fillers, {}, {},
                                           [](const auto& each) { return each.first; });
  for (const auto& [cell, filler] : fillers) {
    if (!is_there && is_ours(cell)) WK_RETURN_IF_ERROR(SetBlock(cell, kEmpty));
  }
  for (const auto& [cell, filler] : fillers) {
    if (is_ours(cell)) {
      WK_RETURN_IF_ERROR(SetBlock(cell, placed.block));
      SetShape(cell, placed.rotation, filler);
    } else {
      forward_({{cell, placed.block, placed.rotation}, filler}, position);
    }
  }
  return absl::OkStatus();
}

std::vector<BlockPos> ChunkStore::LargeBlocksIn(Box box) const {
  std::vector<BlockPos> found;
  const Box around{Plus(box.min, kLargeBlockReach, -1), Plus(box.max, kLargeBlockReach)};
  for (const Box part : BySection(around)) {
    const BlockSection* section = Read(part.min, schema_.types().block).value_or(nullptr);
    if (section == nullptr || section->filler.layout().entries.empty()) continue;
    ForEachCell(part, [&](BlockPos cell) {
      const uint16_t filler = section->filler.Get(CellOf(cell));
      if (filler == 0) return;
      const WholeBlock block = WholeBlock::Of(cell, section->blocks.Get(CellOf(cell)), filler);
      if (box.Contains(cell)) {
        found.push_back(cell);
      } else if (box.Contains(block.origin) && GetBlock(block.origin).value_or("") == block.name) {
        found.push_back(block.origin);
      }
    });
  }
  return found;
}

// The box is within the section, and has only blocks of one cell.
std::vector<BlockPos> ChunkStore::FillSection(BlockSection& section, Box box,
                                              const std::string& block) {
  const SectionPos at = SectionOf(box.min);
  Parts column(*this, at.column);
  BlockPhysics* physics = column.EditPhysics(at.y);
  const BlockHealthChunk* health = column.EditHealth();
  const bool any_damage = column.EditSectionHealth(at.y) != nullptr ||
                          (health != nullptr && health->data != BlockHealthChunk().data);
  std::vector<BlockPos> changed;
  ForEachCell(box, [&](BlockPos cell) {
    if (section.blocks.Get(CellOf(cell)) == block) return;
    ResetCell(section, physics, CellOf(cell), block);
    if (any_damage) DropHealth(column, cell);
    changed.push_back(cell);
  });
  Spill spill;
  const BlockChunk* surface = column.Surface();
  for (const BlockPos cell : changed) {
    const int32_t height = surface == nullptr ? 0 : surface->heights[IndexInMap(cell.x, cell.z)];
    spill.AddLight({std::min(at.y, height >> 5), std::max(at.y, height >> 5)});
    if (cell.y == box.max.y || cell.y == height)
      spill.AddLight(UpdateHeight(schema_, column, cell));
  }
  if (spill.light) {
    InvalidateLight(column, *spill.light, Lights::kBoth);
    DropLightAround(at.column, *spill.light);
  }
  std::ranges::copy(changed, std::back_inserter(edits_.cells));
  return changed;
}

absl::Status ChunkStore::Fill(Box box, std::string_view block) {
  const auto side = [&box](int32_t BlockPos::*axis) { return 1.0 + box.max.*axis - box.min.*axis; };
  const std::array sides = {side(&BlockPos::x), side(&BlockPos::y), side(&BlockPos::z)};
  if (std::ranges::min(sides) < 1) return Invalid("the box's min is beyond its max");
  if (sides[0] * sides[1] * sides[2] > kMaxFillCells)
    return Invalid("the box has more cells than the limit of {}", kMaxFillCells);
  WK_RETURN_IF_ERROR(CheckWithinWorld(box.min));
  WK_RETURN_IF_ERROR(CheckWithinWorld(box.max));
  const std::vector<Box> parts = BySection(box);
  for (const Box part : parts) WK_RETURN_IF_ERROR(CheckBlock(part.min, block));
  const std::vector<BlockPos> large = LargeBlocksIn(box);
  for (const BlockPos cell : large) WK_RETURN_IF_ERROR(CheckCellsAround(cell));

  const std::string name(block);  // first, since `block` may point into a palette
  for (const BlockPos cell : large) WK_RETURN_IF_ERROR(SetBlock(cell, kEmpty));
  for (const Box part : parts) {
    const SectionPos at = SectionOf(part.min);
    if (name == kEmpty && !SectionAt(at) && !waiting_.contains(at)) continue;
    const auto changed = std::make_shared<std::vector<BlockPos>>();
    Change<BlockSection>(part.min, schema_.types().block, [=, this](BlockSection& section) {
      *changed = FillSection(section, part, name);
    });
    DropBlockEntities(changed);
  }
  return absl::OkStatus();
}

absl::Status ChunkStore::SetFluid(BlockPos position, const Fluid& fluid) {
  WK_RETURN_IF_ERROR(AtBlock(position, CheckFluid(fluid)));
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_ASSIGN_OR_RETURN(const Fluid now, GetFluid(position));
  if (now == Settled(fluid) && !waiting_.contains(SectionOf(position))) return absl::OkStatus();
  Change<FluidSection>(position, schema_.types().fluid, [=, this](FluidSection& section) {
    BlockSection* blocks = Touch(SectionAt(SectionOf(position)), schema_.types().block);
    ChangeFluid(section, blocks, CellOf(position), fluid);
    edits_.cells.push_back(position);
  });
  return absl::OkStatus();
}

absl::StatusOr<Chunk> ChunkStore::AddBlockEntity(BlockPos position, Holder<ChunkStore> holder) {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_RETURN_IF_ERROR(Check(position, {"BlockComponent"}));
  WK_RETURN_IF_ERROR(AtBlock(
      position, CheckUnderstood(Kept(ColumnAt(ColumnOf(position))), {"BlockComponentChunk"})));
  // First by itself, so that what the game's systems do on hearing of it comes before the new one.
  commands().Run([this, position] { DropBlockEntity(position); });
  commands().PlayBack();
  const detail::AnyRef ref = any().Reserve();
  SetPlace(ref, {Place::Kind::kBlockEntity, ColumnOf(position),  // for a transfer to it
                 IndexBlockInColumn(position.x, position.y, position.z)});
  commands().Run([this, ref, position, holder = std::move(holder)]() mutable {
    if (!columns_.contains(ColumnOf(position))) return report_(NotOurs(position));
    DropBlockEntity(position);  // they may have put another there
    InsertBlockEntity(ref, position, std::move(holder));
    any().MarkChanged(ref);
    edits_.block_entities.push_back(position);
    any().AnnounceAdded(ref, AddReason::kSpawn);
  });
  commands().PlayBack();
  return Chunk(ref);
}

absl::Status ChunkStore::Apply(const CellRequest& request) {
  const CellEdit& edit = request.edit;
  const BlockPos position = edit.position;
  WK_ASSIGN_OR_RETURN(const Cell old, ReadCell(position));
  if (request.removes)
    return old.block == *request.removes ? SetBlock(position, kEmpty, Reach::kOwnColumns)
                                         : absl::OkStatus();
  WK_RETURN_IF_ERROR(CheckWritable(position));
  if (request.filler && old.filler != *request.filler)
    WK_RETURN_IF_ERROR(SetBlock(position, kEmpty));
  if (edit.block) WK_RETURN_IF_ERROR(SetBlock(position, *edit.block));
  if (edit.rotation) SetShape(position, *edit.rotation, request.filler);
  if (edit.fluid) WK_RETURN_IF_ERROR(SetFluid(position, *edit.fluid));
  if (edit.ticking) WK_RETURN_IF_ERROR(SetTicking(position, *edit.ticking));
  if (!edit.block_entity) return absl::OkStatus();
  WK_ASSIGN_OR_RETURN(auto holder,
                      Holder<ChunkStore>::Decode(schema_.chunks(), *edit.block_entity));
  return AddBlockEntity(position, std::move(holder)).status();
}

void ChunkStore::Restore(BlockPos position, const Cell& cell) {
  DropBlockEntity(position, RemoveReason::kUnload);
  SetBlock(position, cell.block, Reach::kOwnColumns).IgnoreError();  // it could be changed before
  SetShape(position, cell.rotation, cell.filler);
  SetFluid(position, {cell.fluid, cell.fluid_level}).IgnoreError();
  if (!cell.block_entity || BlockEntityAt(position)) return;
  const detail::AnyRef ref = any().Reserve();
  InsertBlockEntity(ref, position, *cell.block_entity);
  any().MarkChanged(ref);
  edits_.block_entities.push_back(position);
  any().AnnounceAdded(ref, AddReason::kLoad);
}

}  // namespace worldkeep
