#include "worldkeep/chunks/internal/block_change.h"

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep {
namespace {

// The y of the top opaque block at or below `from`. With none it is 0, as in a new column.
int32_t FindTop(const Schema& schema, const ColumnParts& column, BlockPos from) {
  for (auto section = column.SectionAtOrBelow(from.y >> 5); section;
       section = column.SectionAtOrBelow(*section - 1)) {
    const BlockSection* blocks = column.Blocks(*section);
    if (blocks == nullptr || blocks->blocks.layout().entries.empty()) continue;
    const int32_t bottom = *section * kSectionSize;
    for (int32_t y = std::min(from.y, bottom + kSectionSize - 1); y >= bottom; --y) {
      if (schema.IsOpaque(blocks->blocks.Get(IndexInSection(from.x, y, from.z)))) return y;
    }
  }
  return 0;
}

// A stored height is trusted while a block stands there, since the game that wrote it knows better
// than a name can tell which blocks are opaque.
int32_t HeightAfter(const Schema& schema, const ColumnParts& column, BlockPos changed,
                    int32_t height) {
  if (changed.y == height || BlockAt(column, {changed.x, height, changed.z}) == kEmpty) {
    return FindTop(schema, column, {changed.x, INT32_MAX, changed.z});
  }
  return changed.y > height && schema.IsOpaque(BlockAt(column, changed)) ? changed.y : height;
}

absl::Status CheckCellName(std::string_view name) {
  if (name.size() > kMaxNameBytes) {
    return Invalid("the name is longer than the limit of {} bytes", kMaxNameBytes);
  }
  if (!name.empty() && Printable(name) == name) return absl::OkStatus();
  return Invalid("\"{}\" is not a name: it must be printable text", Printable(name));
}

}  // namespace

absl::Status AtBlock(BlockPos position, const absl::Status& status) {
  if (status.ok()) return status;
  return At(fmt::format("block {} {} {}", position.x, position.y, position.z), status);
}

absl::Status CheckUnderstood(const std::vector<const KeptComponent*>& kept,
                             std::initializer_list<std::string_view> names) {
  for (const KeptComponent* each : kept) {
    if (!each->problem.ok() && std::ranges::find(names, each->name) != names.end()) {
      return At("kept as it came, and not readable", each->problem);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFluid(const Fluid& fluid) {
  if (fluid.level > Levels::kMax) return Invalid("a fluid's level is at most {}", Levels::kMax);
  return CheckCellName(fluid.name);
}

void ChangeFluid(FluidSection& fluids, BlockSection* blocks, int cell, const Fluid& fluid) {
  fluids.fluids.Set(cell, fluid.name);
  fluids.levels.Set(cell, fluid.level);
  if (blocks == nullptr) return;
  blocks->local_light.Invalidate();
  blocks->global_light.Invalidate();
}

absl::Status CheckCell(const ColumnParts& column, BlockPos position,
                       std::initializer_list<std::string_view> components) {
  const int32_t y = SectionOf(position).y;
  if (y < kMinSectionY || y > kMaxSectionY) {
    return Invalid("y is outside the limits of {} and {}", kMinSectionY * kSectionSize,
                   (kMaxSectionY + 1) * kSectionSize - 1);
  }
  WK_RETURN_IF_ERROR(CheckUnderstood(column.KeptInColumn(), {"ChunkColumn"}));
  return CheckUnderstood(column.KeptInSection(y), components);
}

absl::Status CheckBlockChange(const ColumnParts& column, BlockPos position,
                              std::string_view block) {
  WK_RETURN_IF_ERROR(CheckCellName(block));
  WK_RETURN_IF_ERROR(CheckCell(column, position, {"Block", "BlockPhysics"}));
  return CheckUnderstood(column.KeptInColumn(), {"BlockChunk", "BlockComponentChunk"});
}

std::string_view BlockAt(const ColumnParts& column, BlockPos position) {
  const BlockSection* section = column.Blocks(SectionOf(position).y);
  if (section == nullptr) return kEmpty;
  return section->blocks.Get(IndexInSection(position.x, position.y, position.z));
}

void ChangeBlock(const Schema& schema, ColumnParts& column, BlockPos position,
                 std::string_view block) {
  if (BlockAt(column, position) == block) return;
  std::string name(block);  // first, since `block` may point into a palette
  const int32_t y = SectionOf(position).y;
  const int cell = IndexInSection(position.x, position.y, position.z);
  BlockSection& section = column.EditBlocks(y);
  section.blocks.Set(cell, std::move(name));
  section.rotation.Set(cell, 0);
  section.filler.Set(cell, 0);
  section.local_light.Invalidate();
  section.global_light.Invalidate();
  if (BlockPhysics* physics = column.EditPhysics(y)) physics->support.Set(cell, 0);
  if (BlockChunk* surface = column.EditSurface()) {
    int16_t& height = surface->heights[IndexInMap(position.x, position.z)];
    height =
        std::clamp<int32_t>(HeightAfter(schema, column, position, height), INT16_MIN, INT16_MAX);
  }
}

}  // namespace worldkeep
