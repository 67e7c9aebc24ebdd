#include "worldkeep/chunks/cell.h"

#include "chunks/holder_cells.h"
#include "util/errors.h"

namespace worldkeep {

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

absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block) {
  Spill ignored;
  return SetBlock(schema, column, position, block, ignored);
}

}  // namespace worldkeep
