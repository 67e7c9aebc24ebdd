// Builds the batch that takes a universe from one revision to the next. It writes nothing itself,
// and after a failure it is thrown away.
#pragma once

#include <memory>
#include <string>

#include "worldkeep/storage/internal/moment.h"

namespace worldkeep {

class Transaction {
 public:
  explicit Transaction(const Moment& base);

  // Takes a write that has passed CheckCommit. Only records whose content differs are stored.
  absl::Status Apply(const Write& write);

  // Adds a world or a group, if `owner` has no id yet, or changes one.
  OwnerId PutOwner(Owner owner);

  void set_request_id(Uuid id) { journal_.request_id = id; }

  bool empty() const { return journal_.changes.empty() && journal_.owners.empty(); }

  // Adds the journal entry and the new revision.
  Batch Finish(std::string author, int64_t unix_micros);

  const UniverseEntry& universe() const { return universe_; }
  const std::shared_ptr<const Catalog>& catalog() const { return catalog_; }

 private:
  absl::Status CheckUnchanged(const Write& write, const Head* current) const;
  // Brings the records of `head` to those of `write`, and returns the suffixes of those changed.
  std::string ReplaceRecords(const std::string& key, const Write& write, Head& head);

  const Moment& base_;
  UniverseEntry universe_;
  std::shared_ptr<const Catalog> catalog_;
  JournalEntry journal_;
  Batch batch_;
};

}  // namespace worldkeep
