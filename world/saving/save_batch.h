// A save batch: some unsaved units of a World, copied between two ticks, with what storage has of
// their objects. While it is written it shares nothing that can change with the world.
#pragma once

#include <memory>
#include <vector>

#include "world/objects/object_tracker.h"

namespace worldkeep {

inline constexpr int kNoObject = -1;

struct BatchObject {
  Address address;
  std::shared_ptr<ClaimNotice> notice;
  bool touched = false;
  // The writer keeps these two up to date.
  Revision revision;
  StoredColumn stored;

  // The writer is to look for entities that have been delivered. It clears this once it has.
  bool unread = false;
  std::vector<SharedHolder> arrivals{};
};

struct BatchChange {
  UnitId id;
  SaveUnit::Kind kind;
  uint64_t version;
  SharedHolder value{};  // null for what is gone, and for a letter
  // Indexes into the objects. Only an entity has `from`.
  int from = kNoObject;
  int to = kNoObject;
  uint64_t rank = 0;
  std::shared_ptr<const Delivery> delivery{};
  std::vector<int32_t> sections{};  // of terrain, those that may have changed
  bool suspect = false;             // refused before, so it is kept out of the others' commits

  // The writer sets these. They are equal for changes that have to be saved together.
  size_t group = 0;
  absl::Status outcome{};
  bool held_back = false;  // a value in the group cannot be read, so it was not sent
};

struct SaveBatch {
  std::vector<BatchObject> objects;
  std::vector<BatchChange> changes;
  std::vector<std::pair<size_t, size_t>> joins;  // indexes of changes that are saved together
  Transfers transfers;                           // of these units, in case they are refused
  // The writer reads them if storage has refused a value.
  std::vector<PublishedComponent> published;
};

// Takes these units, all that are linked with them, and the new columns that they stand in.
// `unread` are live columns.
SaveBatch TakeSaveBatch(ObjectTracker& tracker, std::vector<SaveUnit*> units,
                        const std::vector<TrackedObject*>& unread);

// Notes what has been saved, and makes the rest dirty again. The replaced values go to the batch.
void RecordSaveBatch(ObjectTracker& tracker, SaveBatch& batch);

}  // namespace worldkeep
