#include "worldkeep/chunks/cell.h"

#include "worldkeep/chunks/internal/block_change.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

class HolderParts final : public ColumnParts {
 public:
  HolderParts(const Schema& schema, Holder<ChunkStore>& column)
      : schema_(schema), column_(column) {}

  std::vector<const KeptComponent*> KeptInColumn() const override { return column_.Kept(); }
  std::vector<const KeptComponent*> KeptInSection(int32_t y) const override {
    return Section(y) == nullptr ? std::vector<const KeptComponent*>() : Section(y)->Kept();
  }
  std::optional<int32_t> SectionAtOrBelow(int32_t y) const override {
    const auto* all = column_.Get<ChunkColumn>();
    return all == nullptr ? std::nullopt : KeyAtOrBelow(all->sections, y);
  }
  const BlockSection* Blocks(int32_t y) const override {
    return Section(y) == nullptr ? nullptr : Section(y)->Get<BlockSection>();
  }
  BlockSection& EditBlocks(int32_t y) override {
    auto& sections = column_.Ensure(schema_.types().chunk_column)->sections;
    if (!sections.contains(y)) sections.emplace(y, schema_.NewSection());
    return *sections.at(y).Ensure(schema_.types().block);
  }
  BlockPhysics* EditPhysics(int32_t y) override { return Section(y)->Get<BlockPhysics>(); }
  BlockChunk* EditSurface() override { return column_.Get<BlockChunk>(); }

 private:
  Holder<ChunkStore>* Section(int32_t y) const {
    auto* all = column_.Get<ChunkColumn>();
    return all != nullptr && all->sections.contains(y) ? &all->sections.at(y) : nullptr;
  }

  const Schema& schema_;
  Holder<ChunkStore>& column_;
};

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
    cell.height = surface->heights[IndexInMap(x, z)];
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
  HolderParts parts(schema, column);
  WK_RETURN_IF_ERROR(AtBlock(position, CheckBlockChange(parts, position, block)));
  if (BlockAt(parts, position) == block) return absl::OkStatus();
  ChangeBlock(schema, parts, position, block);
  if (auto* all = column.Get<BlockComponentChunk>()) {
    const int32_t index = IndexBlockInColumn(position.x, position.y, position.z);
    std::erase_if(all->block_entities,
                  [&](const BlockEntity& each) { return each.index == index; });
  }
  return absl::OkStatus();
}

}  // namespace worldkeep
