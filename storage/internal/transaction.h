// Builds the batch that takes a universe from one moment to the next. It writes nothing itself, and
// after a failure it is thrown away.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {

struct ChangedColumn {
  OwnerId world;
  ColumnPos position;
};

class Transaction {
 public:
  explicit Transaction(const Moment& base);

  const Moment& base() const { return base_; }
  // Its snapshot is still that of the base.
  Moment& next() { return next_; }

  // Takes a write that has passed CheckCommit. Only records whose content differs are stored.
  // `claimed_since` is the revision from which the writer has had the object to itself, if it has.
  absl::Status Apply(const Write& write, std::optional<uint64_t> claimed_since);

  // Adds a world or a group, if `owner` has no id yet, or changes one.
  OwnerId PutOwner(Owner owner);

  // Says who made the revision, if this makes one.
  void Sign(std::string author, Uuid request_id = {});

  // For what is no part of any revision, such as claims.
  Batch& aside() { return batch_; }

  // Whether it makes a revision.
  bool revises() const { return !journal_.changes.empty() || !journal_.owners.empty(); }

  // Adds the journal entry and the new revision. Empty if there is nothing to write.
  Batch Finish(int64_t unix_micros);

  const std::vector<ChangedColumn>& changed_columns() const { return changed_columns_; }

 private:
  absl::Status CheckUnchanged(const Write& write, const Head* current,
                              std::optional<uint64_t> claimed_since) const;
  // Brings the records of `head` to those of `write`, and returns the suffixes of those changed.
  std::string ReplaceRecords(const std::string& key, const Write& write, Head& head);

  const Moment& base_;
  Moment next_;
  JournalEntry journal_;
  Batch batch_;
  std::vector<ChangedColumn> changed_columns_;
};

}  // namespace worldkeep
