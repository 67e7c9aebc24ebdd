// The commit that saves some changes of a cut. For the thread that writes the cut.
#pragma once

#include <map>
#include <vector>

#include "world/saving/save_batch.h"

namespace worldkeep {

struct BatchCommit {
  // Fails beyond the limits of a commit, which are the large ones if it is `indivisible`.
  static absl::StatusOr<BatchCommit> Of(const SaveBatch& cut, const std::vector<CutChange*>& changes,
                                      const std::map<PieceId, TerrainPatch>& terrain,
                                      bool indivisible);

  // Brings the cut's objects up to date.
  void NoteApplied(SaveBatch& cut, Revision revision);

  CommitRequest request;                  // without the writes that would change nothing
  std::map<int, StoredColumn> columns{};  // by place among the objects, as they are afterwards
  std::vector<int> written{};
};

}  // namespace worldkeep
