// What replacing all the blocks of a section at once means: for each cell that has changed, what
// changing that block alone would, less what the writer has given along with the blocks.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "chunks/block_change.h"

namespace worldkeep {

// A few bytes of an edit can make or change a whole section, so call this before applying it.
absl::Status MakeRoomForSections(size_t count);
// The same for blocks that were replaced and may have cells elsewhere, which are remembered.
absl::Status MakeRoomForReplaced(size_t count);

// The cells whose names differ, rising.
std::vector<uint16_t> ChangedCells(const Palette<std::string>& before,
                                   const Palette<std::string>& after);

// For one thread at a time.
class SectionChanges {
 public:
  // What the writer gives of a section, or of the column.
  struct SectionFields {
    bool rotation = true;
    bool filler = true;
    bool support = true;
    bool game_data = true;
  };
  struct ColumnFields {
    bool heights = false;
    bool block_entities = false;
    // Otherwise only light that is new counts as given, in any section.
    bool light = false;
  };

  // Takes the column before any change.
  SectionChanges(const Schema& schema, Holder<ChunkStore>& column, ColumnPos position);

  // Says that a section may have been replaced or removed.
  void Add(int32_t y, SectionFields given) { changed_[y] = given; }

  // Takes the column after them all.
  absl::Status Finish(Holder<ChunkStore>& column, ColumnFields given, Spill& spill);

 private:
  class Follower;

  const Schema& schema_;
  ColumnPos position_;
  std::map<int32_t, BlockSection> before_;
  std::optional<std::array<int16_t, kMapCells>> heights_;
  std::map<int32_t, SectionFields> changed_;
};

}  // namespace worldkeep
