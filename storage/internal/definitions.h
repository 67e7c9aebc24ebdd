// The component definitions that games have published. Threads may share one that does not change.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "worldkeep/chunks/internal/column_access.h"
#include "worldkeep/chunks/internal/published.h"
#include "worldkeep/storage/engines/engine.h"

namespace worldkeep {

class Definitions {
 public:
  struct Fault {
    Field component;
    absl::Status cause;  // with the place
  };

  static absl::StatusOr<Definitions> Load(const Snapshot& snapshot);

  // Each replaces its game's definition of the same name and version.
  absl::Status Publish(const PublishedComponent& component, Batch& batch);

  std::vector<PublishedComponent> List() const;

  // The components of a column or a player, at any depth, that have definitions of their name and
  // version, and that none of those accepts.
  std::vector<Fault> FindFaults(const Address& address, Document& object) const;

 private:
  struct Entry {
    PublishedComponent published;
    Codec<Document> codec;

    std::string Key() const;
  };

  void CheckHolder(const Spot& spot, std::vector<Fault>& faults) const;

  std::multimap<std::pair<bool, std::string>, Entry> entries_;
};

}  // namespace worldkeep
