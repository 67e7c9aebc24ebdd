// A cut: some unsaved pieces of a World, copied between two ticks, with what storage has of the
// objects that they concern. While it is written it shares nothing that can change with the world.
#pragma once

#include <memory>
#include <vector>

#include "world/objects/object_tracker.h"

namespace worldkeep {

inline constexpr int kNoObject = -1;

struct CutObject {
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

struct CutChange {
  PieceId id;
  SaveUnit::Kind kind;
  uint64_t version;
  SharedHolder value{};  // null for what is gone, and for a letter
  // Places among the objects. Only an entity has the first.
  int from = kNoObject;
  int to = kNoObject;
  uint64_t rank = 0;
  std::shared_ptr<const Errand> errand{};
  std::vector<int32_t> sections{};  // of terrain, those that may have changed
  bool suspect = false;  // it was refused before, so it must not spoil the others' commit

  // The writer sets these. Changes that have to be saved together have the same.
  size_t group = 0;
  absl::Status outcome{};
  bool held_back = false;  // a value in the group cannot be read, so it was not sent
};

struct SaveBatch {
  std::vector<CutObject> objects;
  std::vector<CutChange> changes;
  std::vector<std::pair<size_t, size_t>> joins;  // places among the changes
  Transfers transfers;                           // of these pieces, in case they are refused
  // The writer reads them if storage has refused a value.
  std::vector<PublishedComponent> published;
};

// Takes these pieces, all that are linked with them, and the new columns that they stand in.
// `unread` are live columns.
SaveBatch TakeCut(ObjectTracker& keeper, std::vector<SaveUnit*> pieces, const std::vector<TrackedObject*>& unread);

// Notes what has been saved, and makes the rest dirty again. The cut gets what that has replaced.
void RecordCut(ObjectTracker& keeper, SaveBatch& cut);

}  // namespace worldkeep
