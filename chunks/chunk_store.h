// The loaded columns of a world. Each column, section and block entity is an entity here, so
// systems and components work on them as on any other. One thread at a time uses it.
//
// A call about a block fails with UNAVAILABLE if its column is not loaded, or is a copy that the
// call would change, and with the cause if the cell lies in a component that is kept without being
// understood.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "worldkeep/chunks/fluid.h"
#include "worldkeep/chunks/problem_sink.h"
#include "worldkeep/chunks/schema.h"
#include "worldkeep/chunks/streams.h"
#include "worldkeep/ecs/store.h"

namespace worldkeep {

enum class BlockTickStrategy : uint8_t {
  kContinue,  // it ticks again
  kSleep,     // it stops ticking
  kIgnored,   // it is for another system to deal with, and stays as it is
};

class ChunkStore final : public Store<ChunkStore>, private detail::StoreHooks {
 public:
  // Each is empty if there is none. Columns and sections come and go with loading alone, so
  // RemoveEntity refuses them.
  Ref<ChunkStore> ColumnAt(ColumnPos position) const;
  Ref<ChunkStore> SectionAt(SectionPos position) const;
  Ref<ChunkStore> BlockEntityAt(BlockPos position) const;

  // The live copy of a column that is not this server's, with its entities, or null. No system sees
  // it, and the three calls below read it. Valid to the end of the tick.
  const Holder<ChunkStore>* ReadOnlyColumn(ColumnPos position) const;

  absl::StatusOr<std::string> GetBlock(BlockPos position) const;
  absl::StatusOr<Fluid> GetFluid(BlockPos position) const;
  absl::StatusOr<bool> IsTicking(BlockPos position) const;

  // These take effect at once, also in a system, except that there a change to a section that does
  // not exist yet, and the dropping of a block entity, wait with the commands. SetBlock is as in
  // cell.h, and the old block also loses its cells in the loaded columns around; it fails if some
  // are known to lie in one that is not this server's. SetFluid drops the section's light. A cell
  // outside the world's heights is INVALID_ARGUMENT.
  absl::Status SetBlock(BlockPos position, std::string_view block);
  absl::Status SetFluid(BlockPos position, const Fluid& fluid);
  absl::Status SetTicking(BlockPos position, bool ticking);

  // As AddEntity. It gets a BlockStateInfo, replaces the block's last one, and is saved with the
  // column; an entity that is added any other way is not.
  absl::StatusOr<Ref<ChunkStore>> AddBlockEntity(BlockPos position, Holder<ChunkStore> holder);

  // Visits each cell that ticks, and did when the call began. The cost follows the number of those,
  // not of loaded sections. Returns how many were not ignored.
  size_t ForEachTicking(absl::FunctionRef<BlockTickStrategy(BlockPos)> visit);

 private:
  friend class Copies;
  friend class Keeper;
  class Parts;
  using CopyMap = std::map<ColumnPos, absl::StatusOr<Holder<ChunkStore>>>;

  struct Ranked {
    Ref<ChunkStore> ref;
    uint64_t rank;  // keeps the order in which they are stored
  };

  struct Column {
    Ref<ChunkStore> ref;
    std::map<int32_t, Ref<ChunkStore>> sections;
    std::map<int32_t, Ranked> block_entities;  // by IndexBlockInColumn
  };

  struct Place {
    enum class Kind : uint8_t { kNone, kColumn, kSection, kBlockEntity };

    Kind kind = Kind::kNone;
    ColumnPos column{};
    int32_t key = 0;  // in the column's map of that kind
  };

  ChunkStore(const Schema& schema, Heights heights, ProblemSink report);

  void Added(detail::AnyRef any, AddReason reason) override;
  absl::Status CheckRemovable(detail::AnyRef any) const override;
  void Removing(detail::AnyRef any) override;

  // For the Keeper. Nobody is told of what these add and erase.
  void InsertColumn(ColumnPos position, Holder<ChunkStore> holder);
  void EraseColumn(ColumnPos position);
  // The column, its sections, then its block entities.
  std::vector<Ref<ChunkStore>> PartsOf(ColumnPos position) const;
  Holder<ChunkStore> CopyColumn(ColumnPos position) const;
  // Also of a block entity that is still to be added.
  std::optional<ColumnPos> ColumnOfPart(Ref<ChunkStore> ref) const;
  // The columns whose saved state may have changed since the last call.
  std::vector<ColumnPos> TakeChanged();

  Place PlaceOf(Ref<ChunkStore> ref) const;
  void SetPlace(detail::AnyRef ref, Place place);
  Ref<ChunkStore> Insert(detail::AnyRef reserved, Holder<ChunkStore> holder, Place place);
  Ref<ChunkStore> InsertSection(SectionPos position, Holder<ChunkStore> holder);
  void InsertBlockEntity(detail::AnyRef reserved, BlockPos position, Holder<ChunkStore> holder);
  void NoteTicking(Ref<ChunkStore> ref);

  absl::Status NotOurs(BlockPos position) const;
  template <class T>
  absl::StatusOr<const T*> Read(BlockPos position, ComponentType<ChunkStore, T> type) const;
  absl::Status Check(BlockPos position, std::initializer_list<std::string_view> components) const;
  template <class T>
  void Change(BlockPos position, ComponentType<ChunkStore, T> type, std::function<void(T&)> change);
  absl::Status CheckWritable(BlockPos position) const;
  absl::Status CheckCellsAround(BlockPos position) const;
  // Returns the cells that it has changed, in any column.
  std::vector<BlockPos> ReplaceBlock(BlockPos position, std::string_view block);
  void DropBlockEntity(BlockPos position);

  const Schema& schema_;
  Heights heights_;
  ProblemSink report_;
  std::unordered_map<ColumnPos, Column, ColumnPosHash> columns_;
  CopyMap copies_;
  std::vector<Place> places_;  // by slot
  uint64_t next_rank_ = 0;
  std::set<SectionPos> ticking_;
  std::multiset<SectionPos> waiting_;  // of each change to a cell that is among the commands
};

}  // namespace worldkeep
