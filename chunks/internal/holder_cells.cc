#include "worldkeep/chunks/internal/holder_cells.h"
#include "worldkeep/chunks/internal/unread.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {

Holder<ChunkStore>* HolderParts::Section(int32_t y) const {
  auto* all = column_.Get<ChunkColumn>();
  if (all == nullptr) return nullptr;
  const auto found = all->sections.find(y);
  return found == all->sections.end() ? nullptr : &found->second;
}

std::vector<const KeptComponent*> HolderParts::KeptInSection(int32_t y) const {
  const Holder<ChunkStore>* section = Section(y);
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

absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block, Spill& spill) {
  HolderParts parts(schema, column);
  WK_RETURN_IF_ERROR(AtBlock(position, CheckBlockChange(parts, position, block)));
  for (const auto [x, y, z] : ChangeBlock(schema, parts, position, block, spill)) {
    auto* all = column.Get<BlockComponentChunk>();
    if (all == nullptr) break;
    const int32_t index = IndexBlockInColumn(x, y, z);
    std::erase_if(all->block_entities,
                  [&](const BlockEntity& each) { return each.index == index; });
  }
  return absl::OkStatus();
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

}  // namespace worldkeep
