// The loaded columns of a world. Each column, section and block entity is an entity here, so
// systems and components work on them as on any other. One thread at a time uses it.
//
// A call about a block fails with UNAVAILABLE if its column is not loaded, or is a replica that the
// call would change, and with the cause if the cell lies in a component that is kept without being
// understood.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "worldkeep/chunks/cell.h"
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

// Shell patterns, in any case: "Plant_Crop_*". A block's name stands for its states too. An empty
// pattern matches anything.
struct TickingFilter {
  std::string blocks{};
  std::string fluids{};
  // The next call with the same patterns goes on from where this one stopped.
  size_t at_most = SIZE_MAX;
};

struct PlacedBlock {
  std::string block;
  // yaw + 4 * pitch + 16 * roll, in quarter turns.
  uint8_t rotation = 0;
  // Each as an offset from the first, from -16 to 15 each way. They are not turned by `rotation`.
  std::vector<BlockPos> further_cells{};
};

struct RayHit {
  BlockPos cell;
  // Points out of the face that was hit, so `cell` plus this is where the ray came from. Zero if it
  // starts in that cell.
  BlockPos normal;
  double distance = 0;
  std::string block;
};

struct CellRequest;
class TickingIndex;
class TickSchedule;

class ChunkStore final : public Store<ChunkStore>, private detail::StoreHooks {
 public:
  ~ChunkStore();

  // Each is empty if there is none. Columns and sections come and go with loading alone, so
  // RemoveEntity refuses them.
  Ref<ChunkStore> ColumnAt(ColumnPos position) const;
  Ref<ChunkStore> SectionAt(SectionPos position) const;
  Ref<ChunkStore> BlockEntityAt(BlockPos position) const;

  // The live replica of a column that is not this server's, or null. No system sees it, and the
  // calls below read it. Its entities are those last saved; World::remote has the current ones.
  // Valid to the end of the tick.
  const Holder<ChunkStore>* ReadOnlyColumn(ColumnPos position) const;

  absl::StatusOr<std::string> GetBlock(BlockPos position) const;
  absl::StatusOr<Fluid> GetFluid(BlockPos position) const;
  absl::StatusOr<bool> IsTicking(BlockPos position) const;
  absl::StatusOr<Cell> ReadCell(BlockPos position) const;
  // The y of the top opaque block. NOT_FOUND if there is none.
  absl::StatusOr<int32_t> HeightAt(int32_t x, int32_t z) const;
  // The first cell along the ray, within `reach` blocks, whose block `stops` it: by default, any
  // but air. `reach` is at most 4,096.
  absl::StatusOr<std::optional<RayHit>> Raycast(
      Vector3 from, Vector3 direction, double reach,
      const std::function<bool(std::string_view block)>& stops = {}) const;

  // These take effect at once, also in a system, except that there a change to a section that does
  // not exist yet, and the dropping of a block entity, wait with the commands. SetBlock is as in
  // cell.h, and the old block also loses its cells in the loaded columns around. Cells of a large
  // block that lie in a replica are changed by its owner, a little later. SetFluid drops the
  // section's light. A cell outside the world's heights is INVALID_ARGUMENT. A call that fails
  // changes nothing.
  absl::Status SetBlock(BlockPos position, std::string_view block);
  // If that block is there already, in those cells, it is only turned, and keeps its block entity.
  absl::Status SetBlock(BlockPos position, const PlacedBlock& placed);
  absl::Status RemoveBlock(BlockPos position) { return SetBlock(position, kEmpty); }
  // As SetBlock for each cell, of at most 2^24.
  absl::Status Fill(Box box, std::string_view block);
  absl::Status SetFluid(BlockPos position, const Fluid& fluid);
  absl::Status SetTicking(BlockPos position, bool ticking);

  // As AddEntity. It gets a BlockStateInfo, replaces the block's last one, and is saved with the
  // column; an entity that is added any other way is not.
  absl::StatusOr<Ref<ChunkStore>> AddBlockEntity(BlockPos position, Holder<ChunkStore> holder);

  // Visits each cell that ticks, and did when the call began. The cost follows the number of those,
  // not of loaded sections. Returns how many were not ignored.
  size_t ForEachTicking(absl::FunctionRef<BlockTickStrategy(BlockPos)> visit);
  // The same for those that match, at a cost that follows their number. `name` is the cell's block,
  // or its fluid if only fluids are asked for.
  size_t ForEachTicking(
      const TickingFilter& filter,
      absl::FunctionRef<BlockTickStrategy(BlockPos, std::string_view name)> visit);

  // The cell starts to tick once its column has been loaded for that much more game time, unless it
  // is empty by then. It replaces the cell's last such call, and is saved with the column.
  absl::Status ScheduleTick(BlockPos position, Duration delay);
  absl::Status CancelTick(BlockPos position);

 private:
  friend class ObjectTracker;
  class Parts;
  using ReplicaMap = std::map<ColumnPos, absl::StatusOr<Holder<ChunkStore>>>;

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

  // What has happened to saved state.
  struct Edits {
    std::vector<Place> parts;
    // Those that the game has changed itself, rather than by a call about cells.
    std::vector<std::pair<Place, const detail::ComponentDefinition*>> components;
    std::vector<BlockPos> cells;           // their block, rotation or fluid
    std::vector<BlockPos> block_entities;  // one has come or gone
  };

  // Whether a large block's cells in replicas are changed along with it.
  enum class Reach : uint8_t { kOwnColumns, kAcrossBorders };

  ChunkStore(const Schema& schema, Heights heights, ProblemSink report);

  void Added(detail::AnyRef any, AddReason reason) override;
  absl::Status CheckRemovable(detail::AnyRef any) const override;
  void Removing(detail::AnyRef any) override;

  // For the ObjectTracker. No system is told of what these add and erase.
  void InsertColumn(ColumnPos position, Holder<ChunkStore> holder);
  void EraseColumn(ColumnPos position);
  // The column, its sections, then its block entities.
  std::vector<Ref<ChunkStore>> PartsOf(ColumnPos position) const;
  // The sections in `blank`, which is sorted, come without components.
  Holder<ChunkStore> CopyColumn(ColumnPos position, const std::vector<int32_t>& blank = {}) const;
  // Since the last call.
  Edits TakeEdits();
  // Sets the game time, and has the cells that are due by then tick.
  void StartDueTicks(Duration now);

  absl::Status Apply(const CellRequest& request);
  // Gives the cell that block, fluid and block entity, as if it had been loaded so.
  void Restore(BlockPos position, const Cell& cell);

  // Also of a block entity that is still to be added.
  Place PlaceOf(Ref<ChunkStore> ref) const;
  void SetPlace(detail::AnyRef ref, Place place);
  Ref<ChunkStore> Insert(detail::AnyRef reserved, Holder<ChunkStore> holder, Place place);
  Ref<ChunkStore> InsertSection(SectionPos position, Holder<ChunkStore> holder);
  void InsertBlockEntity(detail::AnyRef reserved, BlockPos position, Holder<ChunkStore> holder);
  void NoteTicking(Ref<ChunkStore> ref);
  void UpdateTicking();

  // As Edit, for the calls about cells.
  template <class T>
  T* Touch(Ref<ChunkStore> ref, ComponentType<ChunkStore, T> type) {
    T* component = const_cast<T*>(Get(ref, type));
    if (component != nullptr) any().MarkChanged(ref.any());
    return component;
  }

  absl::Status NotOurs(BlockPos position) const;
  // A component of the cell's section, live or in a replica. Null if there is none.
  template <class T>
  absl::StatusOr<const T*> Read(BlockPos position, ComponentType<ChunkStore, T> type) const;
  absl::Status Check(BlockPos position, std::initializer_list<std::string_view> components) const;
  // Calls `change` with a component of the cell's section, once both exist.
  template <class T>
  void Change(BlockPos position, ComponentType<ChunkStore, T> type, std::function<void(T&)> change);
  absl::Status CheckWritable(BlockPos position) const;
  absl::Status CheckBlock(BlockPos position, std::string_view block) const;
  absl::Status CheckCellsAround(BlockPos position) const;
  absl::Status SetBlock(BlockPos position, std::string_view block, Reach reach);
  // Returns the cells that it has changed, in any column.
  std::vector<BlockPos> ReplaceBlock(BlockPos position, std::string_view block, Reach reach);
  void SetShape(BlockPos position, uint8_t rotation, std::optional<uint16_t> filler);
  // Those of the block that begins there, in any column that can be read.
  std::set<BlockPos> CellsOfBlock(BlockPos origin, const std::string& block) const;
  // A cell within the box of each large block that reaches into it.
  std::vector<BlockPos> LargeBlocksIn(Box box) const;
  std::vector<BlockPos> FillSection(BlockSection& section, Box box, const std::string& block);
  void DropLightAround(ColumnPos position, Heights heights);
  // Once those cells are known, and in order with an AddBlockEntity that is waiting.
  void DropBlockEntities(std::shared_ptr<const std::vector<BlockPos>> cells);
  void DropBlockEntity(BlockPos position, RemoveReason reason = RemoveReason::kRemove);

  const Schema& schema_;
  Heights heights_;
  ProblemSink report_;
  std::unordered_map<ColumnPos, Column, ColumnPosHash> columns_;
  ReplicaMap replicas_;
  std::vector<Place> places_;  // by slot
  uint64_t next_rank_ = 0;
  std::unique_ptr<TickingIndex> ticking_;
  std::unique_ptr<TickSchedule> scheduled_;
  Edits edits_;
  // Sends a change to the owner of a replica, as a part of the change to a cell of our own.
  std::function<void(const CellRequest&, BlockPos own)> forward_;
  std::multiset<SectionPos> waiting_;  // of each change to a cell that is among the commands
};

}  // namespace worldkeep
