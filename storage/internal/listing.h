// Lists objects from their heads alone.
#pragma once

#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {

absl::StatusOr<Listing> ListObjects(const Moment& moment, const ListRequest& request);

}  // namespace worldkeep
