// Removes what nothing needs any more, a bounded amount at a time. Its calls run inside a
// transaction. What it keeps between them only spares it from looking again.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <tuple>

#include "worldkeep/storage/internal/transaction.h"

namespace worldkeep {

class Tidier {
 public:
  // Each returns whether there may be more to do.
  using Chore = absl::StatusOr<bool> (Tidier::*)(Transaction&);

  // No commit leaves history sooner, whatever the limits say. This is the window of the guarantee
  // Once.
  static constexpr std::chrono::minutes kLeastAge{10};

  // The restore points that are no longer to outlast history.
  absl::StatusOr<bool> Thin(Transaction& transaction);
  // The oldest commits beyond the limits, with their request ids and the versions that they
  // replaced.
  absl::StatusOr<bool> Trim(Transaction& transaction);
  // The history of a world before its floor.
  absl::StatusOr<bool> Forget(Transaction& transaction);
  // Enters the objects of a deleted world in the ledger, and in the end removes its entry.
  absl::StatusOr<bool> Bury(Transaction& transaction);
  // What a pin or a fork has kept that is gone.
  absl::StatusOr<bool> Release(Transaction& transaction);

 private:
  struct Forgetting {
    OwnerId world;
    uint64_t floor;
    std::string next;
  };

  // As they were when the points were last thinned.
  std::tuple<std::shared_ptr<const Catalog>, std::shared_ptr<const Pins>,
             std::shared_ptr<const JobBook>>
      thinned_;
  std::string trim_next_;
  std::optional<Forgetting> forgetting_;
  std::string release_next_;  // empty between passes
  // As they were when the last pass began.
  std::shared_ptr<const Catalog> released_catalog_;
  std::shared_ptr<const Pins> released_pins_;
};

}  // namespace worldkeep
