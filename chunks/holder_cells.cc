#include "chunks/holder_cells.h"

#include "chunks/unread.h"
#include "util/errors.h"

namespace worldkeep {

const Holder<ChunkStore>* SectionIn(const Holder<ChunkStore>& column, int32_t y) {
  const auto* all = column.Get<ChunkColumn>();
  if (all == nullptr) return nullptr;
  const auto found = all->sections.find(y);
  return found == all->sections.end() ? nullptr : &found->second;
}

std::vector<const KeptComponent*> HolderParts::KeptInSection(int32_t y) const {
  const Holder<ChunkStore>* section = SectionIn(column_, y);
  return section == nullptr ? std::vector<const KeptComponent*>() : section->Kept();
}

std::optional<int32_t> HolderParts::SectionAtOrBelow(int32_t y) const {
  const auto* all = column_.Get<ChunkColumn>();
  return all == nullptr ? std::nullopt : KeyAtOrBelow(all->sections, y);
}

BlockSection& HolderParts::EditBlocks(int32_t y) {
  auto& sections = column_.Ensure(schema_.types().chunk_column)->sections;
  if (!sections.contains(y)) sections.emplace(y, schema_.NewSection());
  return *sections.at(y).Ensure(schema_.types().block);
}

Cell CellParts::At(BlockPos position) const {
  const auto [x, y, z] = position;
  const int index = IndexInSection(x, y, z);
  Cell cell;
  if (blocks != nullptr) {
    cell.block = blocks->blocks.Get(index);
    cell.rotation = blocks->rotation.Get(index);
    cell.filler = blocks->filler.Get(index);
    cell.ticking = blocks->ticking.Contains(index);
    cell.local_light = blocks->local_light.Get(index);
    cell.global_light = blocks->global_light.Get(index);
  }
  if (fluids != nullptr) {
    cell.fluid = fluids->fluids.Get(index);
    cell.fluid_level = fluids->levels.Get(index);
  }
  if (physics != nullptr) cell.support = physics->support.Get(index);
  if (surface != nullptr) {
    const int16_t height = surface->heights[IndexInMap(x, z)];
    if (height != kNoHeight) cell.height = height;
    cell.tint = surface->tints[IndexInMap(x, z)];
  }
  if (environments != nullptr) {
    const std::string_view name = environments->Get(IndexInMap(x, z), y);
    if (!name.empty()) cell.environment = name;
  }
  return cell;
}

absl::StatusOr<Cell> ReadCell(const Holder<ChunkStore>& column, BlockPos position) {
  WK_RETURN_IF_ERROR(CheckUnderstood(column.Kept(), {"ChunkColumn"}));
  CellParts parts{.surface = column.Get<BlockChunk>(),
                  .environments = column.Get<EnvironmentChunk>()};
  if (const Holder<ChunkStore>* section = SectionIn(column, SectionOf(position).y)) {
    WK_RETURN_IF_ERROR(At(fmt::format("section {}", SectionOf(position).y),
                          CheckUnderstood(section->Kept(), {"Block", "Fluid", "BlockPhysics"})));
    parts.blocks = section->Get<BlockSection>();
    parts.fluids = section->Get<FluidSection>();
    parts.physics = section->Get<BlockPhysics>();
  }
  Cell cell = parts.At(position);
  const int32_t index = IndexBlockInColumn(position.x, position.y, position.z);
  const auto* block_entities = column.Get<BlockComponentChunk>();
  if (block_entities != nullptr && YFromBlockInColumn(index) == position.y) {
    if (const auto* holder = block_entities->Find(index)) cell.block_entity = *holder;
  }
  return cell;
}

absl::StatusOr<std::vector<BlockPos>> ReplaceBlock(const Schema& schema, Holder<ChunkStore>& column,
                                                   BlockPos position, std::string_view block,
                                                   Spill& spill) {
  HolderParts parts(schema, column);
  WK_RETURN_IF_ERROR(CheckBlockChange(parts, position, block));
  return ChangeBlock(schema, parts, position, block, spill);
}

absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block, Spill& spill) {
  const auto cells = ReplaceBlock(schema, column, position, block, spill);
  auto* all = column.Get<BlockComponentChunk>();
  if (!cells.ok() || all == nullptr) return AtBlock(position, cells.status());
  for (const auto [x, y, z] : *cells) {
    const int32_t index = IndexBlockInColumn(x, y, z);
    std::erase_if(all->block_entities,
                  [&](const BlockEntity& each) { return each.index == index; });
  }
  return absl::OkStatus();
}

absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block) {
  Spill ignored;
  return SetBlock(schema, column, position, block, ignored);
}

absl::StatusOr<bool> RemoveBlocks(const Schema& schema, Holder<ChunkStore>& column,
                                  ColumnPos position, const std::vector<WholeBlock>& blocks,
                                  Spill& spill) {
  bool any = false;
  for (const WholeBlock& block : blocks) {
    const int32_t y = SectionOf(block.origin).y;
    if (block.large) {
      WK_RETURN_IF_ERROR(At(fmt::format("{} may have cells there", block.name),
                            RefuseUnread(UnreadPartsOf(column, kBlocks, {y, y}))));
    }
    const std::vector<BlockPos> cells = block.CellsIn(HolderParts(schema, column), position);
    if (cells.empty()) continue;
    WK_RETURN_IF_ERROR(SetBlock(schema, column, cells.front(), kEmpty, spill));
    any = true;
  }
  return any;
}

uint64_t TickingBlocksOf(const Holder<ChunkStore>& column) {
  uint64_t count = 0;
  const auto* sections = column.Get<ChunkColumn>();
  if (sections == nullptr) return count;
  for (const auto& [y, section] : sections->sections) {
    if (const auto* blocks = section.Get<BlockSection>()) count += blocks->ticking.size();
  }
  return count;
}

}  // namespace worldkeep
