// The map blocks of one column as one string, which is how `saves/` passes a column about, and the
// regions of a map.sqlite in that form.
#pragma once

#include "luanti/files/map_file.h"
#include "saves/region.h"
#include "util/mutex.h"

namespace worldkeep::luanti {

std::string JoinBlocks(const Blocks& blocks);
// Takes what JoinBlocks has given.
Blocks SplitBlocks(ColumnPos position, std::string_view joined);

// Leaves out nothing: it fails on what Luanti cannot hold.
absl::StatusOr<Blocks> BlocksOf(ColumnPos position, Document column);

// Which map blocks a map has, in two bytes each.
class MapIndex {
 public:
  void Add(MapPos block);

  std::vector<MapPos> In(ColumnPos column) const;
  const std::map<ColumnPos, std::vector<uint16_t>>& columns() const { return columns_; }

 private:
  std::map<ColumnPos, std::vector<uint16_t>> columns_;
};

// An open map.sqlite that threads may share.
struct SharedMap {
  explicit SharedMap(MapFile opened) : file(std::move(opened)) {}

  Mutex mutex;
  MapFile file ABSL_GUARDED_BY(mutex);
};

// The index must outlive it. `map` may be null if that has no column.
std::unique_ptr<saves::Region> NewMapRegion(std::shared_ptr<SharedMap> map, const MapIndex& index,
                                            saves::RegionPos region);

}  // namespace worldkeep::luanti
