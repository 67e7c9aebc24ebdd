#include "worldkeep/chunks/cell.h"

#include "worldkeep/chunks/internal/holder_cells.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

void ReadSection(const Holder<ChunkStore>& section, int index, Cell& cell) {
  if (const auto* blocks = section.Get<BlockSection>()) {
    cell.block = blocks->blocks.Get(index);
    cell.rotation = blocks->rotation.Get(index);
    cell.filler = blocks->filler.Get(index);
    cell.ticking = blocks->ticking.Contains(index);
    cell.local_light = blocks->local_light.Values()[index];
    cell.global_light = blocks->global_light.Values()[index];
  }
  if (const auto* fluids = section.Get<FluidSection>()) {
    cell.fluid = fluids->fluids.Get(index);
    cell.fluid_level = fluids->levels.Get(index);
  }
  if (const auto* physics = section.Get<BlockPhysics>()) cell.support = physics->support.Get(index);
}

}  // namespace

absl::StatusOr<Cell> ReadCell(const Holder<ChunkStore>& column, BlockPos position) {
  WK_RETURN_IF_ERROR(CheckUnderstood(column.Kept(), {"ChunkColumn"}));
  const auto [x, y, z] = position;
  Cell cell;
  if (const auto* sections = column.Get<ChunkColumn>()) {
    const auto found = sections->sections.find(SectionOf(position).y);
    if (found != sections->sections.end()) {
      WK_RETURN_IF_ERROR(
          At(fmt::format("section {}", found->first),
             CheckUnderstood(found->second.Kept(), {"Block", "Fluid", "BlockPhysics"})));
      ReadSection(found->second, IndexInSection(x, y, z), cell);
    }
  }
  if (const auto* surface = column.Get<BlockChunk>()) {
    const int16_t height = surface->heights[IndexInMap(x, z)];
    if (height != kNoHeight) cell.height = height;
    cell.tint = surface->tints[IndexInMap(x, z)];
  }
  if (const auto* environments = column.Get<EnvironmentChunk>()) {
    const std::string_view name = environments->Get(IndexInMap(x, z), y);
    if (!name.empty()) cell.environment = name;
  }
  const int32_t index = IndexBlockInColumn(x, y, z);
  const auto* block_entities = column.Get<BlockComponentChunk>();
  if (block_entities != nullptr && YFromBlockInColumn(index) == y) {
    if (const auto* holder = block_entities->Find(index)) cell.block_entity = *holder;
  }
  return cell;
}

absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block) {
  Spill ignored;
  return SetBlock(schema, column, position, block, ignored);
}

}  // namespace worldkeep
