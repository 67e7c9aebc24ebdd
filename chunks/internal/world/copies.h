// Keeps a World's read-only copies of the columns that are not its own up to date.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "worldkeep/chunks/internal/world/keeper.h"

namespace worldkeep {

class Copies {
 public:
  Copies(WorldStorage& storage, std::string world, Keeper& keeper, const WorldOptions& options)
      : storage_(storage), world_(std::move(world)), keeper_(keeper), options_(options) {}

  void Want(ColumnPos position) { moved_ = wanted_.insert(position).second || moved_; }
  void Drop(ColumnPos position) { moved_ = wanted_.erase(position) > 0 || moved_; }
  size_t size() const { return wanted_.size(); }

  // Called between ticks. All that it brings in is of one revision.
  void Update();
  void Close();

  // None until the copy has come.
  std::optional<absl::Status> OutcomeOf(ColumnPos position) const;

 private:
  // None for a column that is unloaded.
  using Arrivals = std::map<ColumnPos, std::optional<absl::StatusOr<Holder<ChunkStore>>>>;

  void Receive(absl::StatusOr<ViewUpdate> update);

  WorldStorage& storage_;
  std::string world_;
  Keeper& keeper_;
  const WorldOptions& options_;
  std::set<ColumnPos> wanted_;
  bool moved_ = false;
  absl::Status failure_;  // of the stream

  std::mutex mutex_;  // guards these two
  Arrivals arrivals_;
  absl::Status arrived_failure_;

  std::unique_ptr<ViewSubscription> subscription_;
};

}  // namespace worldkeep
