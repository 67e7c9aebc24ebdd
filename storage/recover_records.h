// What is left of a damaged object, for a repair.
#pragma once

#include <memory>

#include "records/recoverable_records.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

absl::StatusOr<RecoverableRecords> RecoverRecords(const std::shared_ptr<const UniverseState>& now,
                                                  const Address& address);

}  // namespace worldkeep
