// A column as Luanti's map blocks, read and changed a section at a time. Sections that are not
// asked for stay packed. Threads may share one that does not change.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "luanti/map_block.h"
#include "records/records.h"

namespace worldkeep::luanti {

// Each has the bytes of a map block, or nothing if that is absent.
using SectionBlocks = std::array<std::optional<std::string>, kEighths>;
using Blocks = std::map<MapPos, std::optional<std::string>>;

class BlockColumn {
 public:
  explicit BlockColumn(ColumnPos position) : position_(position) {}
  static absl::StatusOr<BlockColumn> Of(ColumnPos position, Document column);
  static absl::StatusOr<BlockColumn> Of(ColumnPos position, const std::vector<Record>& records);

  // Rising.
  std::vector<int32_t> SectionYs() const;
  bool HasSection(int32_t y) const { return sections_.contains(y); }
  size_t entity_count() const;

  absl::StatusOr<SectionBlocks> Read(int32_t y, Effort effort) const;
  // The steps of Read: a section, and then each of its map blocks.
  absl::StatusOr<Section> Open(int32_t y) const;
  absl::StatusOr<std::optional<std::string>> Render(const Section& section, MapPos at,
                                                    Effort effort) const;
  // The map blocks that there are.
  absl::StatusOr<std::vector<MapPos>> List() const;

  // Takes map blocks of this column. One that cannot be read is kept as it came, and named in
  // `faults`.
  absl::Status Write(const Blocks& blocks, std::vector<std::string>& faults);

  // Its sections that are still packed are null.
  Document ToDocument() const;
  // None if it has no map block.
  absl::StatusOr<std::vector<Record>> Pack() const;

 private:
  struct Slot {
    Value holder{};
    std::string packed{};  // if there is no holder
  };

  ColumnPos position_;
  std::map<int32_t, Slot> sections_;
  std::map<MapPos, BlockHolders> holders_;
  Document others_;  // the column's components beyond those three
};

}  // namespace worldkeep::luanti
