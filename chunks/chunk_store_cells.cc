// The calls of a ChunkStore that are about cells.
#include <algorithm>

#include "worldkeep/chunks/chunk_store.h"
#include "worldkeep/chunks/internal/holder_cells.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

using Chunk = Ref<ChunkStore>;

int CellOf(BlockPos position) { return IndexInSection(position.x, position.y, position.z); }

}  // namespace

class ChunkStore::Parts final : public ColumnParts {
 public:
  // The column is loaded. Only a store that may be changed is given to the Edit calls.
  Parts(const ChunkStore& store, ColumnPos position)
      : store_(const_cast<ChunkStore&>(store)),
        types_(store.schema_.types()),
        column_(store.columns_.at(position)) {}

  std::vector<const KeptComponent*> KeptInColumn() const override {
    return store_.Kept(column_.ref);
  }
  std::vector<const KeptComponent*> KeptInSection(int32_t y) const override {
    return store_.Kept(Section(y));
  }
  std::optional<int32_t> SectionAtOrBelow(int32_t y) const override {
    return KeyAtOrBelow(column_.sections, y);
  }
  const BlockSection* Blocks(int32_t y) const override {
    return store_.Get(Section(y), types_.block);
  }
  const BlockChunk* Surface() const override { return store_.Get(column_.ref, types_.block_chunk); }

  // Change has added the section.
  BlockSection& EditBlocks(int32_t y) override { return *store_.Edit(Section(y), types_.block); }
  BlockPhysics* EditPhysics(int32_t y) override {
    return store_.Edit(Section(y), types_.block_physics);
  }
  BlockHealthSection* EditSectionHealth(int32_t y) override {
    return store_.Edit(Section(y), types_.block_health_section);
  }
  BlockHealthChunk* EditHealth() override {
    return store_.Edit(column_.ref, types_.block_health_chunk);
  }
  BlockChunk* EditSurface() override { return store_.Edit(column_.ref, types_.block_chunk); }

 private:
  Chunk Section(int32_t y) const {
    const auto found = column_.sections.find(y);
    return found == column_.sections.end() ? Chunk() : found->second;
  }

  ChunkStore& store_;
  const Schema::BuiltIns& types_;
  const Column& column_;
};

const Holder<ChunkStore>* ChunkStore::ReadOnlyColumn(ColumnPos position) const {
  const auto copy = copies_.find(position);
  return copy == copies_.end() || !copy->second.ok() || columns_.contains(position)
             ? nullptr
             : &*copy->second;
}

absl::Status ChunkStore::NotOurs(BlockPos position) const {
  return AtBlock(
      position,
      ReadOnlyColumn(ColumnOf(position)) == nullptr
          ? Unavailable("its column is not loaded")
          : Unavailable("its column is a read-only copy: this server has not claimed it"));
}

// A component of the cell's section, live or in a copy. Null if there is none.
template <class T>
absl::StatusOr<const T*> ChunkStore::Read(BlockPos position,
                                          ComponentType<ChunkStore, T> type) const {
  const Holder<ChunkStore>* copy = ReadOnlyColumn(ColumnOf(position));
  if (copy == nullptr) {
    WK_RETURN_IF_ERROR(Check(position, {type.name()}));
    return Get(SectionAt(SectionOf(position)), type);
  }
  WK_RETURN_IF_ERROR(AtBlock(position, CheckUnderstood(copy->Kept(), {"ChunkColumn"})));
  const auto* all = copy->Get<ChunkColumn>();
  if (all == nullptr || !all->sections.contains(SectionOf(position).y)) return nullptr;
  const Holder<ChunkStore>& section = all->sections.at(SectionOf(position).y);
  WK_RETURN_IF_ERROR(AtBlock(position, CheckUnderstood(section.Kept(), {type.name()})));
  return section.Get(type);
}

absl::Status ChunkStore::Check(BlockPos position,
                               std::initializer_list<std::string_view> components) const {
  if (!columns_.contains(ColumnOf(position))) return NotOurs(position);
  return AtBlock(position, CheckCell(Parts(*this, ColumnOf(position)), position, components));
}

// Calls `change` with a component of the cell's section, once both exist.
template <class T>
void ChunkStore::Change(BlockPos position, ComponentType<ChunkStore, T> type,
                        std::function<void(T&)> change) {
  const SectionPos at = SectionOf(position);
  T* component = waiting_.contains(at) ? nullptr : Edit(SectionAt(at), type);
  if (component != nullptr) return change(*component);
  waiting_.insert(at);
  commands().Run([this, position, at, type, change = std::move(change)] {
    waiting_.erase(waiting_.find(at));
    if (!columns_.contains(at.column)) return report_(NotOurs(position));
    if (!SectionAt(at)) {
      const Chunk section = InsertSection(at, schema_.NewSection());
      any().AnnounceAdded(section.any(), AddReason::kSpawn);
    }
    if (Get(SectionAt(at), type) == nullptr) Put(SectionAt(at), type);
    change(*Edit(SectionAt(at), type));
  });
  commands().PlayBack();
}

void ChunkStore::DropBlockEntity(BlockPos position) {
  if (const Chunk ref = BlockEntityAt(position))
    any().Destroy(ref.any(), RemoveReason::kRemove).IgnoreError();
}

absl::StatusOr<std::string> ChunkStore::GetBlock(BlockPos position) const {
  WK_ASSIGN_OR_RETURN(const BlockSection* section, Read(position, schema_.types().block));
  return section == nullptr ? kEmpty : section->blocks.Get(CellOf(position));
}

absl::StatusOr<Fluid> ChunkStore::GetFluid(BlockPos position) const {
  WK_ASSIGN_OR_RETURN(const FluidSection* section, Read(position, schema_.types().fluid));
  if (section == nullptr) return Fluid();
  return Fluid{section->fluids.Get(CellOf(position)), section->levels.Get(CellOf(position))};
}

absl::StatusOr<bool> ChunkStore::IsTicking(BlockPos position) const {
  WK_ASSIGN_OR_RETURN(const BlockSection* section, Read(position, schema_.types().block));
  return section != nullptr && section->ticking.Contains(CellOf(position));
}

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

// Whether the block there can be removed from the other columns that it may reach into.
absl::Status ChunkStore::CheckCellsAround(BlockPos position) const {
  for (const auto& [other, blocks] : SpillOf(Parts(*this, ColumnOf(position)), position).removed) {
    const WholeBlock& block = blocks.front();
    if (columns_.contains(other)) {
      const Parts column(*this, other);
      for (const BlockPos cell : block.CellsIn(column, other))
        WK_RETURN_IF_ERROR(AtBlock(cell, CheckBlockChange(column, cell, kEmpty)));
    } else if (const Holder<ChunkStore>* copy = ReadOnlyColumn(other)) {
      // Nothing is changed through it.
      const HolderParts column(schema_, const_cast<Holder<ChunkStore>&>(*copy));
      const std::vector<BlockPos> cells = block.CellsIn(column, other);
      if (!cells.empty()) return At("it has a cell in another column", NotOurs(cells.front()));
    } else if (ColumnOf(block.origin) == other) {
      return At("it has a cell in another column", NotOurs(block.origin));
    }
  }
  return absl::OkStatus();
}

std::vector<BlockPos> ChunkStore::ReplaceBlock(BlockPos position, std::string_view block) {
  Spill spill;
  Parts own(*this, ColumnOf(position));
  std::vector<BlockPos> changed = ChangeBlock(schema_, own, position, block, spill);
  for (const auto& [other, blocks] : spill.removed) {
    if (!columns_.contains(other)) continue;
    Parts column(*this, other);
    const std::vector<BlockPos> cells = blocks.front().CellsIn(column, other);
    Spill ignored;
    if (!cells.empty())
      std::ranges::copy(ChangeBlock(schema_, column, cells.front(), kEmpty, ignored),
                        std::back_inserter(changed));
  }
  if (!spill.light) return changed;
  // Only where there is light to drop, or one block would have nine columns saved.
  Area::Around(ColumnOf(position), 1).ForEach([&](ColumnPos other) {
    const auto column = columns_.find(other);
    if (column == columns_.end()) return;
    const auto& sections = column->second.sections;
    for (auto each = sections.lower_bound(spill.light->min);
         each != sections.end() && each->first <= spill.light->max; ++each) {
      const BlockSection* blocks = Get(each->second, schema_.types().block);
      if (blocks != nullptr && blocks->global_light.current())
        Edit(each->second, schema_.types().block)->global_light.Invalidate();
    }
  });
  return changed;
}

absl::Status ChunkStore::SetBlock(BlockPos position, std::string_view block) {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  const Parts column(*this, ColumnOf(position));
  WK_RETURN_IF_ERROR(AtBlock(position, CheckBlockChange(column, position, block)));
  if (BlockAt(column, position) == block && !waiting_.contains(SectionOf(position)))
    return absl::OkStatus();
  WK_RETURN_IF_ERROR(AtBlock(position, CheckCellsAround(position)));
  // If the change has to wait, only then is it known which cells it changes.
  const auto changed = std::make_shared<std::vector<BlockPos>>();
  Change<BlockSection>(position, schema_.types().block,
                       [this, position, changed, name = std::string(block)](BlockSection&) {
                         *changed = ReplaceBlock(position, name);
                       });
  // As a command, so that it comes in order with an AddBlockEntity that is waiting.
  commands().Run([this, changed] {
    for (const BlockPos cell : *changed) DropBlockEntity(cell);
  });
  commands().PlayBack();
  return absl::OkStatus();
}

absl::Status ChunkStore::SetFluid(BlockPos position, const Fluid& fluid) {
  WK_RETURN_IF_ERROR(AtBlock(position, CheckFluid(fluid)));
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_ASSIGN_OR_RETURN(const Fluid now, GetFluid(position));
  if (now == Settled(fluid) && !waiting_.contains(SectionOf(position))) return absl::OkStatus();
  Change<FluidSection>(position, schema_.types().fluid, [=, this](FluidSection& section) {
    BlockSection* blocks = Edit(SectionAt(SectionOf(position)), schema_.types().block);
    ChangeFluid(section, blocks, CellOf(position), fluid);
  });
  return absl::OkStatus();
}

absl::Status ChunkStore::SetTicking(BlockPos position, bool ticking) {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_ASSIGN_OR_RETURN(const bool now, IsTicking(position));
  if (now == ticking && !waiting_.contains(SectionOf(position))) return absl::OkStatus();
  Change<BlockSection>(position, schema_.types().block, [=](BlockSection& section) {
    section.ticking.Set(CellOf(position), ticking);
  });
  return absl::OkStatus();
}

absl::StatusOr<Chunk> ChunkStore::AddBlockEntity(BlockPos position, Holder<ChunkStore> holder) {
  WK_RETURN_IF_ERROR(CheckWritable(position));
  WK_RETURN_IF_ERROR(Check(position, {"BlockComponent"}));
  WK_RETURN_IF_ERROR(AtBlock(
      position, CheckUnderstood(Kept(ColumnAt(ColumnOf(position))), {"BlockComponentChunk"})));
  commands().Run([this, position] { DropBlockEntity(position); });
  commands().PlayBack();
  const detail::AnyRef ref = any().Reserve();
  SetPlace(ref, {Place::Kind::kBlockEntity, ColumnOf(position)});  // for a transfer to it
  commands().Run([this, ref, position, holder = std::move(holder)]() mutable {
    if (!columns_.contains(ColumnOf(position))) return report_(NotOurs(position));
    InsertBlockEntity(ref, position, std::move(holder));
    any().MarkChanged(ref);
    any().AnnounceAdded(ref, AddReason::kSpawn);
  });
  commands().PlayBack();
  return Chunk(ref);
}

size_t ChunkStore::ForEachTicking(absl::FunctionRef<BlockTickStrategy(BlockPos)> visit) {
  const detail::AnyStore::Lock lock(any());
  const auto type = schema_.types().block;
  for (const detail::AnyRef ref : any().LookAtChanged()) NoteTicking(Chunk(ref));
  std::vector<std::pair<SectionPos, TickingSet>> at_start;
  at_start.reserve(ticking_.size());
  for (const SectionPos at : ticking_) at_start.emplace_back(at, Get(SectionAt(at), type)->ticking);

  size_t handled = 0;
  for (const auto& [at, cells] : at_start) {
    const Chunk ref = SectionAt(at);
    const TickingSet& now = Get(ref, type)->ticking;
    for (const int cell : cells.Cells()) {
      if (!now.Contains(cell)) continue;
      const BlockTickStrategy next = visit(BlockInColumn(at.column, at.y * kSectionCells + cell));
      if (next == BlockTickStrategy::kIgnored) continue;
      ++handled;
      const bool ticks = next == BlockTickStrategy::kContinue;
      if (now.Contains(cell) != ticks) Edit(ref, type)->ticking.Set(cell, ticks);
    }
  }
  return handled;
}

}  // namespace worldkeep
