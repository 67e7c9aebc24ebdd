// What is left of a damaged object, for a repair.
#pragma once

#include <memory>

#include "records/recoverable_records.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

absl::StatusOr<Remains> RemainsOf(const std::shared_ptr<const Moment>& now, const Address& address);

}  // namespace worldkeep
