// What to do about the entities that have crossed the border of a scope, when that scope is put
// back as it was: one that has left must not be there twice, and one that has come in must not be
// lost.
//
// Real saves repeat UUIDs, so this goes by how many of each the two sides have gained and lost.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "records/scope.h"

namespace worldkeep {

class EntityMoves {
 public:
  // Reads only the columns that may differ, and outside the scope only if an entity has appeared or
  // vanished inside. A world that either reader lacks is not searched.
  static absl::StatusOr<EntityMoves> Find(RecordReader& then, RecordReader& now, const Scope& scope,
                                          const std::stop_token& stop = {});

  bool Concern(const Address& column) const { return edits_.contains(column); }
  // Takes the column as it was then.
  absl::Status Apply(const Address& address, Document& column) const;

  // For a person: each entity that is concerned, and the doubtful cases first.
  const std::vector<std::string>& notes() const { return notes_; }
  // And the places where entities have changed in a form that cannot be read.
  const std::vector<std::string>& unread() const { return unread_; }

 private:
  struct Edit {
    std::vector<Uuid> left{};
    Array came{};
  };
  class Search;

  std::map<Address, Edit> edits_;
  std::vector<std::string> notes_;
  std::vector<std::string> unread_;
};

}  // namespace worldkeep
