// The component definitions that games have published. Threads may share one that does not change.
// A copy takes constant time.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "chunks/column_access.h"
#include "records/published.h"
#include "storage/engines/engine.h"
#include "storage/state/shared_map.h"

namespace worldkeep {

class Definitions {
 public:
  struct Fault {
    Field component;
    absl::Status cause;  // with the place
  };

  static absl::StatusOr<Definitions> Load(const EngineSnapshot& snapshot);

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

  void CheckHolder(const Address& address, const HolderLocation& spot,
                   std::vector<Fault>& faults) const;

  // By whether it is of chunks, and by name, game and version.
  using Place = std::tuple<bool, std::string, std::string, int64_t>;

  void Put(const PublishedComponent& component, const Codec<Document>& codec);

  SharedMap<Place, Entry> entries_;
  size_t bytes_ = 0;
};

}  // namespace worldkeep
