// Removes what nothing needs any more, a bounded amount at a time. Its calls run inside a
// transaction. What it keeps between them only spares it from looking again.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <tuple>

#include "storage/maintenance/fork_review.h"

namespace worldkeep {

class GarbageCollector {
 public:
  // Each returns whether there may be more to do.
  using Task = absl::StatusOr<bool> (GarbageCollector::*)(Transaction&);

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
  // Where there are many groups, deletes those that are empty.
  absl::StatusOr<bool> EndEmptyGroups(Transaction& transaction);
  // Enters the objects of a deleted world in the retention index, and in the end removes its entry.
  absl::StatusOr<bool> CollectDeletedWorlds(Transaction& transaction);
  // Reassigns or removes the versions retained by a pin or a fork that is gone.
  absl::StatusOr<bool> Release(Transaction& transaction);
  // What forks keep and no longer read. It looks once an hour.
  absl::StatusOr<bool> Review(Transaction& transaction);
  // Enters the players that the index of names lacks.
  absl::StatusOr<bool> IndexNames(Transaction& transaction);

 private:
  struct Forgetting {
    OwnerId world;
    uint64_t floor;
    std::string next;
  };

  // As they were when the points were last thinned.
  std::tuple<std::shared_ptr<const Catalog>, std::shared_ptr<const Pins>,
             std::shared_ptr<const JobTable>>
      thinned_;
  std::string trim_next_;
  std::optional<Forgetting> forgetting_;
  std::string release_next_;  // empty between passes
  // As they were when the last pass began.
  std::tuple<std::shared_ptr<const Catalog>, std::shared_ptr<const Pins>> released_;
  std::optional<ForkReview> review_;
  std::optional<std::chrono::seconds> reviewed_at_;  // by the stopwatch
  OwnerId naming_{};                                 // the group whose players are being entered
  std::string naming_next_;
};

}  // namespace worldkeep
