// Changing the blocks of a column that is in a holder, with an account of what that means for the
// columns around it. Positions are the world's.
#pragma once

#include <string_view>
#include <vector>

#include "chunks/block_change.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {

// Null if there is none.
const Holder<ChunkStore>* SectionIn(const Holder<ChunkStore>& column, int32_t y);

uint64_t TickingBlocksOf(const Holder<ChunkStore>& column);

class HolderParts final : public ColumnParts {
 public:
  HolderParts(const Schema& schema, Holder<ChunkStore>& column)
      : schema_(schema), column_(column) {}

  std::vector<const KeptComponent*> KeptInColumn() const override { return column_.Kept(); }
  std::vector<const KeptComponent*> KeptInSection(int32_t y) const override;
  std::optional<int32_t> SectionAtOrBelow(int32_t y) const override;
  const BlockSection* Blocks(int32_t y) const override { return Of<BlockSection>(y); }
  const BlockChunk* Surface() const override { return column_.Get<BlockChunk>(); }

  BlockSection& EditBlocks(int32_t y) override;
  BlockPhysics* EditPhysics(int32_t y) override { return Of<BlockPhysics>(y); }
  BlockHealthSection* EditSectionHealth(int32_t y) override { return Of<BlockHealthSection>(y); }
  BlockHealthChunk* EditHealth() override { return column_.Get<BlockHealthChunk>(); }
  BlockChunk* EditSurface() override { return column_.Get<BlockChunk>(); }
  GameData* EditGameData(int32_t y) override { return Of<GameData>(y); }

  // A component of a section. Null if there is none.
  template <class T>
  T* Of(int32_t y) const {
    auto* section = const_cast<Holder<ChunkStore>*>(SectionIn(column_, y));
    return section == nullptr ? nullptr : section->Get<T>();
  }

 private:
  const Schema& schema_;
  Holder<ChunkStore>& column_;
};

// The components that say something about one cell. Each is null if there is none.
struct CellParts {
  const BlockSection* blocks = nullptr;
  const FluidSection* fluids = nullptr;
  const BlockPhysics* physics = nullptr;
  const BlockChunk* surface = nullptr;
  const EnvironmentChunk* environments = nullptr;

  // All but its block entity.
  Cell At(BlockPos position) const;
};

// As that of cell.h.
absl::Status SetBlock(const Schema& schema, Holder<ChunkStore>& column, BlockPos position,
                      std::string_view block, Spill& spill);

// The same, except that it returns the changed cells and leaves their block entities to the caller.
absl::StatusOr<std::vector<BlockPos>> ReplaceBlock(const Schema& schema, Holder<ChunkStore>& column,
                                                   BlockPos position, std::string_view block,
                                                   Spill& spill);

// Empties what cells those blocks have in the column. Returns whether they had any.
absl::StatusOr<bool> RemoveBlocks(const Schema& schema, Holder<ChunkStore>& column,
                                  ColumnPos position, const std::vector<WholeBlock>& blocks,
                                  Spill& spill);

}  // namespace worldkeep
