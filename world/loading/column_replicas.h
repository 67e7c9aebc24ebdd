// Keeps a World's read-only replicas of the columns that are not its own up to date. A replica is
// the column as it is stored, with what its owner has posted of its unsaved terrain laid over that.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "util/mutex.h"
#include "world/objects/object_tracker.h"
#include "world/objects/posts.h"
#include "worldkeep/chunks/world_storage.h"

namespace worldkeep {

class ColumnReplicas {
 public:
  ColumnReplicas(WorldStorage& storage, ObjectTracker& tracker)
      : storage_(storage), tracker_(tracker) {}

  void Want(ColumnPos position) { moved_ = wanted_.insert(position).second || moved_; }
  void Drop(ColumnPos position) { moved_ = wanted_.erase(position) > 0 || moved_; }
  const std::set<ColumnPos>& wanted() const { return wanted_; }

  // None once the post is gone.
  void SetPost(ColumnPos position, std::optional<PostContent> post);

  // Called between ticks. Returns the columns of which another stored state has come.
  std::vector<ColumnPos> Update();
  void Close();

  // None until the replica has come.
  std::optional<absl::Status> OutcomeOf(ColumnPos position) const;

 private:
  using Column = absl::StatusOr<Holder<ChunkStore>>;
  // None for a column that is unloaded.
  using Arrivals = std::map<ColumnPos, std::optional<Column>>;

  void Receive(absl::StatusOr<ViewUpdate> update);
  void Show(ColumnPos position);

  WorldStorage& storage_;
  ObjectTracker& tracker_;
  std::set<ColumnPos> wanted_;
  bool moved_ = false;
  absl::Status failure_;  // of the stream

  std::map<ColumnPos, Column> stored_;
  std::map<ColumnPos, Holder<ChunkStore>> unsaved_;
  // Each post waits until the stored columns reach the revision that it differs from.
  std::map<ColumnPos, PostContent> early_;

  Mutex mutex_;
  Arrivals arrivals_ ABSL_GUARDED_BY(mutex_);
  int64_t arrived_revision_ ABSL_GUARDED_BY(mutex_) = 0;
  absl::Status arrived_failure_ ABSL_GUARDED_BY(mutex_);

  std::unique_ptr<ViewSubscription> subscription_;
};

}  // namespace worldkeep
