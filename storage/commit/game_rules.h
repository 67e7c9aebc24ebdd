// What a world's game asks of one write, beyond the rules that all worlds have.
#pragma once

#include "records/record_store.h"
#include "storage/state/universe_state.h"

namespace worldkeep {

class GameRules {
 public:
  // All three must outlive it.
  GameRules(const UniverseState& state, const CommitRequest& request, const Write& write);

  // As in Write.
  bool beside_claims() const;

  // Whether the column is to be made into one that its game would have written.
  bool settles() const { return settles_; }
  // Does that. Returns whether it may have changed the content.
  absl::StatusOr<bool> Settle(Content& content) const;
  // Fails for a patch or a delivery that would have to be settled.
  absl::Status CheckPartial() const;

 private:
  const UniverseState& state_;
  const Write& write_;
  const games::Traits* game_;
  bool settles_ = false;
  std::optional<Area> replaced_;  // the whole columns that a job puts in
};

}  // namespace worldkeep
