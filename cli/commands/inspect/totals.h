// Counts what columns hold.
#pragma once

#include <cstdint>

#include "chunks/holder_cells.h"
#include "chunks/unread.h"
#include "cli/output/output.h"
#include "records/stored_object.h"
#include "worldkeep/chunks/column.h"

namespace worldkeep::cli {

struct Totals {
  uint64_t columns = 0;
  uint64_t entities = 0;
  uint64_t block_entities = 0;
  uint64_t ticking_blocks = 0;
  UnreadTally unread;

  void Add(const Address& address, const Holder<ChunkStore>& column);

  // Adds to the result's JSON, notes and what it has left out, and to `rows`.
  void Describe(CommandResult& result, Rows& rows) const;
};

}  // namespace worldkeep::cli
