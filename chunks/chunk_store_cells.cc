// The calls of a ChunkStore that are about cells.
#include "worldkeep/chunks/chunk_store.h"
#include "worldkeep/chunks/internal/block_change.h"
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
  // Change has added the section.
  BlockSection& EditBlocks(int32_t y) override { return *store_.Edit(Section(y), types_.block); }
  BlockPhysics* EditPhysics(int32_t y) override {
    return store_.Edit(Section(y), types_.block_physics);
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

absl::Status ChunkStore::SetBlock(BlockPos position, std::string_view block) {
  if (!columns_.contains(ColumnOf(position))) return NotOurs(position);
  const Parts column(*this, ColumnOf(position));
  WK_RETURN_IF_ERROR(AtBlock(position, CheckBlockChange(column, position, block)));
  if (BlockAt(column, position) == block && !waiting_.contains(SectionOf(position)))
    return absl::OkStatus();
  // If the change has to wait, only then is it known whether the block differs.
  const auto differs = std::make_shared<bool>(false);
  Change<BlockSection>(position, schema_.types().block,
                       [this, position, differs, name = std::string(block)](BlockSection&) {
                         Parts parts(*this, ColumnOf(position));
                         *differs = BlockAt(parts, position) != name;
                         if (*differs) ChangeBlock(schema_, parts, position, name);
                       });
  // As a command, so that it comes in order with an AddBlockEntity that is waiting.
  commands().Run([this, position, differs] {
    if (*differs) DropBlockEntity(position);
  });
  commands().PlayBack();
  return absl::OkStatus();
}

absl::Status ChunkStore::SetFluid(BlockPos position, const Fluid& fluid) {
  WK_RETURN_IF_ERROR(AtBlock(position, CheckFluid(fluid)));
  WK_RETURN_IF_ERROR(Check(position, {}));
  WK_ASSIGN_OR_RETURN(const Fluid now, GetFluid(position));
  if (now == fluid && !waiting_.contains(SectionOf(position))) return absl::OkStatus();
  Change<FluidSection>(position, schema_.types().fluid, [=, this](FluidSection& section) {
    BlockSection* blocks = Edit(SectionAt(SectionOf(position)), schema_.types().block);
    ChangeFluid(section, blocks, CellOf(position), fluid);
  });
  return absl::OkStatus();
}

absl::Status ChunkStore::SetTicking(BlockPos position, bool ticking) {
  WK_RETURN_IF_ERROR(Check(position, {}));
  WK_ASSIGN_OR_RETURN(const bool now, IsTicking(position));
  if (now == ticking && !waiting_.contains(SectionOf(position))) return absl::OkStatus();
  Change<BlockSection>(position, schema_.types().block, [=](BlockSection& section) {
    section.ticking.Set(CellOf(position), ticking);
  });
  return absl::OkStatus();
}

absl::StatusOr<Chunk> ChunkStore::AddBlockEntity(BlockPos position, Holder<ChunkStore> holder) {
  WK_RETURN_IF_ERROR(Check(position, {}));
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
