// A square of 32 x 32 columns, which is how much an import or a write-back handles at a time. A
// column's slot is its IndexInMap.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "worldkeep/chunks/coordinates.h"

namespace worldkeep::saves {

struct RegionPos {
  int32_t x = 0;
  int32_t z = 0;

  static RegionPos Of(ColumnPos column) { return {column.x >> 5, column.z >> 5}; }

  ColumnPos ColumnAt(int slot) const { return {x << 5 | (slot & 31), z << 5 | slot >> 5}; }
  Area area() const { return {ColumnAt(0), ColumnAt(kMapCells - 1)}; }

  friend auto operator<=>(const RegionPos&, const RegionPos&) = default;
};

// What a save has there. Threads may share it.
class Region {
 public:
  virtual ~Region() = default;

  // The column in a form of its game's, or nothing for an empty slot. Damage to one slot is
  // DATA_LOSS, and does not affect the others.
  virtual absl::StatusOr<std::optional<std::string>> Read(int slot) const = 0;
  // Without reading it.
  virtual bool IsEmpty(int slot) const = 0;
  // Whether a failure of Read says that the save may be half copied.
  virtual bool IsCutShort(const absl::Status& failure) const = 0;
};

}  // namespace worldkeep::saves
