// Writes that are committed together, through a WorldStorage or a Lease.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "worldkeep/chunks/claim.h"
#include "worldkeep/chunks/column_edit.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

struct CommitRequest;

// The revision at which a loaded column or player last changed. Zero for a new one.
template <class Store>
Revision RevisionOf(const Holder<Store>& holder) {
  const auto* revision = holder.template Get<Revision>();
  return revision == nullptr ? Revision() : *revision;
}

// Each write names the revision that it `read`: that of the load, or of the caller's own last
// commit of the object, or zero if the object was absent. Under a claim, that of the load will
// always do.
class Changes {
 public:
  Changes& PutColumn(std::string world, ColumnPos position, Holder<ChunkStore> column,
                     Revision read);
  Changes& EditColumn(std::string world, ColumnPos position, ColumnEdit edit, Revision read);
  Changes& PutPlayer(Uuid uuid, Holder<EntityStore> player, Revision read,
                     std::string group = kDefaultGroup);
  Changes& PutResource(Address address, Content content, Revision read);
  Changes& Delete(Address address, Revision read);

  // Says that the column that was just put had changed since it was generated. Otherwise a column
  // counts as untouched, and can be pruned as such, until it is written a second time.
  Changes& MarkTouched();

  // Gives the claim up in the same commit, whatever other copies it has.
  Changes& Release(Claim claim);

 private:
  friend class Lease;
  friend class WorldStorage;

  struct Change {
    Address address;
    Revision read;
    std::variant<std::monostate, Holder<ChunkStore>, Holder<EntityStore>, Content, ColumnEdit>
        value;
    bool touched = false;
  };

  Changes& Add(Change change);
  absl::StatusOr<CommitRequest> Pack(const std::string& author) const;

  std::vector<Change> changes_;
  std::vector<Claim> releases_;
  Uuid request_id_;  // of exactly these changes
};

}  // namespace worldkeep
