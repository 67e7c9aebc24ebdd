// Putting back a part of an object: the box of a column, or the inventory of a player.
#pragma once

#include <map>

#include "records/history_calls.h"

namespace worldkeep {

// Within the columns that it touches, it tells which entities have crossed its sides.
class BoxRestore {
 public:
  static absl::StatusOr<BoxRestore> Prepare(RecordReader& then, RecordReader& now,
                                            const Scope& scope, const Box& box);

  // The column as it is now, with the box as it was then.
  absl::StatusOr<Document> Apply(ColumnPos position, Document then, Document now,
                                 Counts& counts) const;

 private:
  explicit BoxRestore(const Box& box) : box_(box) {}

  Box box_;
  std::map<Uuid, int> gained_around_;  // less those lost
};

// The player as it is now, with the containers of then.
Document RestoreInventory(Document then, Document now);

}  // namespace worldkeep
