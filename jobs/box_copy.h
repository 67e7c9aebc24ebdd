// Copying the cells and block entities of a box from one column into another.
#pragma once

#include "chunks/block_change.h"
#include "games/traits/traits.h"
#include "records/history_calls.h"

namespace worldkeep {

// A column and its place.
struct PlacedColumn {
  ColumnPos position;
  Holder<ChunkStore> holder;
};

// Takes the cells of `box` that lie in `from` and that `offset` moves into `to`. No other cell
// changes; heights and light follow. One that the game has not generated on either side stays.
// Fails if either cannot be read there.
absl::Status CopyBox(const PlacedColumn& from, const Box& box, BlockPos offset, PlacedColumn& to,
                     const games::Traits& game, Counts& counts);

// False for one that has no place.
bool StandsIn(const Box& box, Value& entity);

}  // namespace worldkeep
