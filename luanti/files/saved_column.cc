#include "luanti/files/saved_column.h"

#include "util/errors.h"

namespace worldkeep::luanti {
namespace {

constexpr int kLowestSection = -1024;

uint16_t PlaceInColumn(MapPos block) {
  return (block.section().y - kLowestSection) * kEighths + block.eighth();
}

MapPos BlockAtPlace(ColumnPos column, uint16_t place) {
  return MapPos::In({column, place / kEighths + kLowestSection}, place % kEighths);
}

class MapRegion final : public saves::Region {
 public:
  MapRegion(std::shared_ptr<SharedMap> map, const MapIndex& index, saves::RegionPos region)
      : map_(std::move(map)), index_(index), region_(region) {}

  absl::StatusOr<std::optional<std::string>> Read(int slot) const override {
    if (IsEmpty(slot)) return std::nullopt;
    const MutexLock lock(map_->mutex);
    WK_ASSIGN_OR_RETURN(const Blocks blocks, map_->file.Read(index_.In(region_.ColumnAt(slot))));
    return blocks.empty() ? std::nullopt : std::optional(JoinBlocks(blocks));
  }

  bool IsEmpty(int slot) const override {
    return !index_.columns().contains(region_.ColumnAt(slot));
  }
  bool IsCutShort(const absl::Status& /*failure*/) const override { return true; }

 private:
  std::shared_ptr<SharedMap> map_;
  const MapIndex& index_;
  saves::RegionPos region_;
};

}  // namespace

std::string JoinBlocks(const Blocks& blocks) {
  std::string joined;
  for (const auto& [at, bytes] : blocks) {
    if (!bytes) continue;
    PutBig(joined, PlaceInColumn(at));
    PutVarint(joined, bytes->size());
    joined += *bytes;
  }
  return joined;
}

Blocks SplitBlocks(ColumnPos position, std::string_view joined) {
  Blocks blocks;
  for (ByteReader in(joined); !in.rest().empty();) {
    const MapPos at = BlockAtPlace(position, in.Big<uint16_t>());
    blocks[at] = in.Take(in.Varint());
  }
  return blocks;
}

absl::StatusOr<Blocks> BlocksOf(ColumnPos position, Document column) {
  WK_ASSIGN_OR_RETURN(const BlockColumn parts, BlockColumn::Of(position, std::move(column)));
  Blocks blocks;
  for (const int32_t y : parts.SectionYs()) {
    WK_ASSIGN_OR_RETURN(SectionBlocks section, parts.Read(y, Effort::kAsTheGame));
    for (int eighth = 0; eighth < kEighths; ++eighth) {
      if (!section[eighth]) continue;
      const MapPos at = MapPos::In({position, y}, eighth);
      if (!at.fits()) return Invalid("{} lies beyond Luanti's limits", at.ToString());
      blocks[at] = std::move(section[eighth]);
    }
  }
  return blocks;
}

void MapIndex::Add(MapPos block) {
  columns_[block.section().column].push_back(PlaceInColumn(block));
}

std::vector<MapPos> MapIndex::In(ColumnPos column) const {
  std::vector<MapPos> blocks;
  if (!columns_.contains(column)) return blocks;
  for (const uint16_t place : columns_.at(column)) blocks.push_back(BlockAtPlace(column, place));
  return blocks;
}

std::unique_ptr<saves::Region> NewMapRegion(std::shared_ptr<SharedMap> map, const MapIndex& index,
                                            saves::RegionPos region) {
  return std::make_unique<MapRegion>(std::move(map), index, region);
}

}  // namespace worldkeep::luanti
