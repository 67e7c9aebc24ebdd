// What changing a block means, written once for columns in holders and columns in a World.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worldkeep/chunks/fluid.h"
#include "worldkeep/chunks/schema.h"
#include "worldkeep/chunks/streams.h"

namespace worldkeep {

// The game has four turns about each of three axes.
inline constexpr int kRotations = 64;

inline int CellOf(BlockPos position) { return IndexInSection(position.x, position.y, position.z); }

// One column. Each `y` is that of a section, and a pointer is null where there is no such part.
class ColumnParts {
 public:
  virtual std::vector<const KeptComponent*> KeptInColumn() const = 0;
  virtual std::vector<const KeptComponent*> KeptInSection(int32_t y) const = 0;
  virtual std::optional<int32_t> SectionAtOrBelow(int32_t y) const = 0;
  virtual const BlockSection* Blocks(int32_t y) const = 0;
  virtual const BlockChunk* Surface() const = 0;

  // Adds the section if it is missing.
  virtual BlockSection& EditBlocks(int32_t y) = 0;
  virtual BlockPhysics* EditPhysics(int32_t y) = 0;
  virtual BlockHealthSection* EditSectionHealth(int32_t y) = 0;
  virtual BlockHealthChunk* EditHealth() = 0;
  virtual BlockChunk* EditSurface() = 0;
  virtual GameData* EditGameData(int32_t /*y*/) { return nullptr; }

 protected:
  ~ColumnParts() = default;
};

template <class T>
std::optional<int32_t> KeyAtOrBelow(const std::map<int32_t, T>& map, int32_t key) {
  const auto above = map.upper_bound(key);
  return above == map.begin() ? std::nullopt : std::optional(std::prev(above)->first);
}

// A block, in however many cells: those that have its name, and a filler that leads to its origin.
struct WholeBlock {
  BlockPos origin;
  std::string name;
  bool large = false;  // it is known to have several cells

  // The one that a cell with that name and filler is part of.
  static WholeBlock Of(BlockPos cell, std::string name, uint16_t filler);

  // Those that lie in one column, which is at `position`.
  std::vector<BlockPos> CellsIn(const ColumnParts& column, ColumnPos position) const;
};

// What the changes to one column mean for the eight around it.
struct Spill {
  // The blocks that were replaced and may reach into each.
  std::map<ColumnPos, std::vector<WholeBlock>> removed;
  // The sections whose global light is out of date.
  std::optional<Heights> light;

  // `cells` are those that it had in its own column.
  void AddRemoved(const WholeBlock& block, const std::vector<BlockPos>& cells);
  void AddLight(Heights heights);
};

absl::Status AtBlock(BlockPos position, const absl::Status& status);

// Fails if a component of one of these names is kept and not live.
absl::Status CheckUnderstood(const std::vector<const KeptComponent*>& kept,
                             std::initializer_list<std::string_view> names);

// Fails unless the section lies within the world's heights.
absl::Status CheckHeight(int32_t section, Heights heights);

absl::Status CheckCellName(std::string_view name);
absl::Status CheckRotation(int rotation);
absl::Status CheckFluid(const Fluid& fluid);

// As in the game: a cell has the level 0 exactly if it has no fluid.
Fluid Settled(Fluid fluid);
// For a fluid that is placed without a level: `old` if that will do, or else a full cell's.
uint8_t LevelFor(std::string_view fluid, uint8_t old);

// Takes what has passed CheckFluid. `blocks` is null if the section has none.
void ChangeFluid(FluidSection& fluids, BlockSection* blocks, int cell, const Fluid& fluid);

// Whether the cell is within the limits, and the `components` of its section can be read.
absl::Status CheckCell(const ColumnParts& column, BlockPos position,
                       std::initializer_list<std::string_view> components);

// Call ChangeBlock only after CheckBlockChange. It does what cell.h says, except for dropping the
// block entities of the changed cells, which it returns.
absl::Status CheckBlockChange(const ColumnParts& column, BlockPos position, std::string_view block);
std::vector<BlockPos> ChangeBlock(const Schema& schema, ColumnParts& column, BlockPos position,
                                  std::string_view block, Spill& spill);

// The `removed` of replacing the block there.
Spill SpillOf(const ColumnParts& column, BlockPos position);

// The steps of changing one cell. `physics` may be null. UpdateHeight returns the sections whose
// light the change affects.
void ResetCell(BlockSection& section, BlockPhysics* physics, int cell, std::string block);
void DropHealth(ColumnParts& column, BlockPos position);
Heights UpdateHeight(const Schema& schema, ColumnParts& column, BlockPos position);

// Has the game compute the light of those sections again.
enum class Lights : uint8_t { kBoth, kGlobal };
void InvalidateLight(ColumnParts& column, Heights heights, Lights lights);

// Valid until the column changes.
std::string_view BlockAt(const ColumnParts& column, BlockPos position);

bool IsAllEmpty(const Palette<std::string>& palette);

// The name without its state: "Door" for "*Door_State_Definitions_Open".
std::string_view WithoutState(std::string_view block);

}  // namespace worldkeep
