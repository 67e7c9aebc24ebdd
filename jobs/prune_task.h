// Deletes the columns that meet all of an order's conditions.
#pragma once

#include <set>

#include "jobs/job_run.h"

namespace worldkeep {

// Which columns an order selects.
class PruneChoice {
 public:
  // Reads the columns that may keep themselves or their neighbours.
  static absl::StatusOr<PruneChoice> Make(RecordReader& reader, const JobOrder& order);

  // By the listing, and by the blocks as Make read them.
  bool MayGo(const ListedObject& column) const;
  // For a column that may have changed since.
  bool HasBlocksToKeep(const StoredObject& column) const;
  // The columns that `untouched` keeps since nothing tells whether they were built on.
  uint64_t unknown() const { return unknown_; }

  // Those of `keep_blocks` that no block matches.
  std::vector<std::string> Unmatched() const;

 private:
  explicit PruneChoice(JobOrder order) : order_(std::move(order)) {}

  int32_t reach() const;  // the margin, in columns
  // The patterns that a column has blocks of. None if it cannot be read.
  std::optional<std::set<std::string>> PatternsIn(const StoredObject& column) const;
  bool IsTouched(const ListedObject& column) const;

  JobOrder order_;
  std::set<ColumnPos> kept_;
  uint64_t unknown_ = 0;
  std::set<std::string> matched_;
};

// The store must outlive the task.
absl::StatusOr<JobTask> PruneTask(RecordStore& store, const JobOrder& order);

}  // namespace worldkeep
