// The map blocks of a world that is claimed, with a cache of its columns, which nobody else can
// change. For one thread at a time.
#pragma once

#include <list>
#include <map>
#include <memory>

#include "luanti/block_column.h"
#include "luanti/bridge/world_claim.h"

namespace worldkeep::luanti {

class PlayedMap {
 public:
  // Both must outlive it.
  PlayedMap(const Uplink& uplink, WorldClaim& claim) : uplink_(uplink), claim_(claim) {}

  // As in GameMap. A commit is atomic unless it passes the limits of one of the service's.
  absl::StatusOr<std::optional<std::string>> Read(MapPos position);
  absl::Status List(absl::FunctionRef<absl::Status(MapPos)> visit);
  absl::Status Commit(const Blocks& blocks);

 private:
  struct Column {
    StoredObject stored;
    BlockColumn blocks;
    std::map<int32_t, SectionBlocks> rendered{};
    size_t bytes = 0;
  };
  using Columns = std::list<Column>;

  static absl::StatusOr<Column> Open(StoredObject stored);
  absl::StatusOr<std::vector<StoredObject>> Load(const std::vector<Address>& addresses) const;
  // It is valid until the next Keep.
  absl::StatusOr<Column*> Find(ColumnPos position);
  Column& Keep(Column column);

  const Uplink& uplink_;
  WorldClaim& claim_;
  Columns columns_;  // that which was used last comes first
  std::map<ColumnPos, Columns::iterator> by_position_;
  size_t bytes_ = 0;
};

}  // namespace worldkeep::luanti
