// Which cells differ between two states of a column.
#pragma once

#include "absl/functional/function_ref.h"
#include "records/history_calls.h"

namespace worldkeep {

// Visits each cell whose block, fluid or block entity differs, once for each of those. A cell that
// had not been generated does not count.
absl::Status ForEachChangedCell(const StoredObject& before, const StoredObject& after,
                                const games::Traits& game,
                                absl::FunctionRef<void(BlockPos, Effect)> visit);

}  // namespace worldkeep
