// What differs between two states of an object.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "chunks/unread.h"
#include "records/history_calls.h"

namespace worldkeep {

struct ObjectDiff {
  Effect effect = Effect::kChanged;
  // Of a column that changed: "blocks", "fluids", "block entities", "entities added" and so on.
  Counts counts{};
  // One line for each of the first differences.
  std::vector<std::string> details{};
  // What differs and cannot be read, so that the counts leave it out.
  std::vector<UnreadPart> unread{};
};

// None if the content is the same. Fails if either state cannot be read.
absl::StatusOr<std::optional<ObjectDiff>> DiffObject(const StoredObject& then,
                                                     const StoredObject& now, size_t max_details);

}  // namespace worldkeep
