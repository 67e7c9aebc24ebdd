// What is left of a damaged object, for a repair.
#pragma once

#include <memory>

#include "worldkeep/chunks/internal/remains.h"
#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {

absl::StatusOr<Remains> RemainsOf(const std::shared_ptr<const Moment>& now, const Address& address);

}  // namespace worldkeep
