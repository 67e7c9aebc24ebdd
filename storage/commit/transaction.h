// Builds the batch that takes a universe from one state to the next. It writes nothing itself, and
// after a failure it is thrown away.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/history/retention_index.h"

namespace worldkeep {

inline constexpr size_t kMaxGroups = 10'000;

// A copy of one of a state's tables, which takes its place.
template <class T>
T& Edit(std::shared_ptr<const T>& table) {
  const auto copy = std::make_shared<T>(*table);
  table = copy;
  return *copy;
}

class Transaction {
 public:
  Transaction(const UniverseState& base, WallTime time);

  const UniverseState& base() const { return base_; }
  // Its snapshot is still that of the base.
  UniverseState& next() { return next_; }
  // The number of the revision that it makes, if it does.
  uint64_t revision() const { return journal_.revision; }
  WallTime time() const { return journal_.time; }
  RetentionIndex retention() { return {next_, batch_}; }

  // Takes a write whose records have been checked. Only those whose content differs are stored.
  // `claimed_since` is the revision from which the writer has had the object to itself, if it has.
  absl::Status Apply(const Write& write, std::optional<uint64_t> claimed_since);

  // Adds a world or a group, if `owner` has no id yet, or changes one.
  absl::StatusOr<const Owner*> PutOwner(Owner owner);
  // For what is no part of any revision: how far its collection has come.
  void AmendOwner(Owner owner);

  // Says who made the revision, if this makes one.
  void Sign(std::string author, Uuid request_id = {});
  void Note(const std::string& event);

  // For what is no part of any revision, such as claims.
  Batch& unversioned() { return batch_; }

  // Has it make a revision even if nothing changes.
  void Revise() { revises_ = true; }
  // Whether it makes a revision.
  bool revises() const { return revises_ || !journal_.changes.empty() || !journal_.owners.empty(); }

  // Adds the journal entry and the new revision. Empty if there is nothing to write.
  Batch Finish();

  const std::vector<ChangedColumn>& changed_columns() const { return changed_columns_; }

 private:
  absl::Status CheckUnchanged(const Write& write, std::optional<uint64_t> current,
                              std::optional<uint64_t> claimed_since) const;
  // So that a repair destroys nothing, also once history has moved on.
  absl::Status KeepDamaged(const std::string& key);
  // For an object whose head is damaged: the head that lists what records there are.
  absl::StatusOr<Head> HeadOfRecoverable(const Owner& owner, const Address& address);
  // Brings the records of `head` to those of `write`, and returns the suffixes of those changed.
  absl::StatusOr<std::string> ReplaceRecords(const Owner& owner, const Write& write, Head& head);

  const UniverseState& base_;
  UniverseState next_;
  JournalEntry journal_;
  Batch batch_;
  bool revises_ = false;
  std::vector<ChangedColumn> changed_columns_;
};

}  // namespace worldkeep
