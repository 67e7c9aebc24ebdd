// An update of a view as the cells that have changed.
#pragma once

#include <optional>

#include "records/view_calls.h"
#include "service/encodings/form.h"
#include "worldkeep/proto/live.pb.h"

namespace worldkeep {

// From the update's `before` to its `after`. Nothing if it lacks those, or if they differ in too
// many cells or in something that the message cannot say.
std::optional<v1::ColumnChanges> ChangesOf(const ColumnUpdate& update, const Form& form);

}  // namespace worldkeep
