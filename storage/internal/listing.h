// Lists objects from their heads alone.
#pragma once

#include "worldkeep/storage/internal/view.h"

namespace worldkeep {

absl::StatusOr<Listing> ListObjects(const View& view, const ListRequest& request);

}  // namespace worldkeep
