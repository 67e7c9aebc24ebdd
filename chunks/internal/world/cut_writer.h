// Writes one cut of a World. It blocks, and shares nothing with the world's thread.
#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "worldkeep/chunks/world_options.h"
#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

struct CutObject {
  Address address;
  Revision read;
  std::shared_ptr<const SavedHolder> holder;  // dropped by the writer
  bool touched = false;
  size_t bytes = 0;  // of a column, set by the writer
};

// Objects that are saved together or not at all.
struct CutGroup {
  std::vector<CutObject> objects;
  bool suspect = false;  // it was refused before, so it is kept from spoiling the others' commit
  absl::StatusOr<Revision> outcome{};
};

using Cut = std::vector<CutGroup>;

// Commits all groups as one, and halves what is refused until each has its own outcome. A passing
// fault is reported once, and tried again until `give_up`.
void WriteCut(Lease& lease, Cut& cut, const std::stop_token& give_up, const ProblemSink& report);

}  // namespace worldkeep
