// The commit that saves some changes of a batch. For the thread that writes the batch.
#pragma once

#include <map>
#include <vector>

#include "world/saving/save_batch.h"

namespace worldkeep {

struct BatchCommit {
  // Fails beyond the limits of a commit, which are the large ones if it is `indivisible`.
  static absl::StatusOr<BatchCommit> Of(const SaveBatch& batch,
                                        const std::vector<BatchChange*>& changes,
                                        const std::map<UnitId, TerrainPatch>& terrain,
                                        bool indivisible);

  // Brings the batch's objects up to date.
  void NoteApplied(SaveBatch& batch, Revision revision);

  CommitRequest request;                  // without the writes that would change nothing
  std::map<int, StoredColumn> columns{};  // by index in the objects, as they are afterwards
  std::vector<int> written{};
};

}  // namespace worldkeep
