// What changing a block means, written once for columns in holders and columns in a World.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "worldkeep/chunks/fluid.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

// One column. Each `y` is that of a section, and a pointer is null where there is no such part.
class ColumnParts {
 public:
  virtual std::vector<const KeptComponent*> KeptInColumn() const = 0;
  virtual std::vector<const KeptComponent*> KeptInSection(int32_t y) const = 0;
  virtual std::optional<int32_t> SectionAtOrBelow(int32_t y) const = 0;
  virtual const BlockSection* Blocks(int32_t y) const = 0;

  // Adds the section if it is missing.
  virtual BlockSection& EditBlocks(int32_t y) = 0;
  virtual BlockPhysics* EditPhysics(int32_t y) = 0;
  virtual BlockChunk* EditSurface() = 0;

 protected:
  ~ColumnParts() = default;
};

template <class T>
std::optional<int32_t> KeyAtOrBelow(const std::map<int32_t, T>& map, int32_t key) {
  const auto above = map.upper_bound(key);
  return above == map.begin() ? std::nullopt : std::optional(std::prev(above)->first);
}

absl::Status AtBlock(BlockPos position, const absl::Status& status);

// Fails if a component of one of these names is kept because it cannot be read.
absl::Status CheckUnderstood(const std::vector<const KeptComponent*>& kept,
                             std::initializer_list<std::string_view> names);

// The second takes what has passed the first. `blocks` is null if the section has none.
absl::Status CheckFluid(const Fluid& fluid);
void ChangeFluid(FluidSection& fluids, BlockSection* blocks, int cell, const Fluid& fluid);

// Whether the cell is within the limits, and the `components` of its section can be read.
absl::Status CheckCell(const ColumnParts& column, BlockPos position,
                       std::initializer_list<std::string_view> components);

// The second takes what has passed the first. It does what cell.h says, but for dropping the block
// entity.
absl::Status CheckBlockChange(const ColumnParts& column, BlockPos position, std::string_view block);
void ChangeBlock(const Schema& schema, ColumnParts& column, BlockPos position,
                 std::string_view block);

// Valid until the column changes.
std::string_view BlockAt(const ColumnParts& column, BlockPos position);

}  // namespace worldkeep
