#include "worldkeep/chunks/internal/packing.h"

#include "worldkeep/chunks/internal/compression.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kSmallestWorthPacking = 64;

BlobPacker::Packed PackByShape(std::string_view key, std::string_view content) {
  Packing packing = Packing::kZstd;
  std::optional<std::string> data;
  if (key == "Cells" || key == "Levels" || key == "Support") {
    packing = Packing::kRows;
    data = PackRows(content);
  } else if (key == "Heights" || key == "Tints") {
    packing = Packing::kMap;
    data = PackMap(content);
  } else if (key == "Runs") {
    packing = Packing::kRuns;
    data = PackRuns(content);
  }
  if (data) return {static_cast<uint16_t>(packing), *std::move(data)};
  return {static_cast<uint16_t>(Packing::kZstd), Compress({content}, 3)};
}

}  // namespace

BlobPacker::Packed VoxelPacker::Pack(std::string_view key, std::string_view content) const {
  if (content.size() < kSmallestWorthPacking) return {};
  Packed packed = PackByShape(key, content);
  // Keys and names recur from record to record, so the engine's own compression does better on
  // them, unless they also recur within this one.
  const size_t worthwhile = key.empty() ? content.size() / 3 : content.size();
  return packed.data.size() < worthwhile ? std::move(packed) : Packed();
}

absl::StatusOr<std::string> VoxelPacker::Unpack(uint16_t packing, std::string_view data,
                                                size_t size) const {
  switch (static_cast<Packing>(packing)) {
    case Packing::kZstd: {
      WK_ASSIGN_OR_RETURN(std::string content, Decompress(data, size));
      if (content.size() != size) return Invalid("has {} bytes, not {}", content.size(), size);
      return content;
    }
    case Packing::kRows:
      return UnpackRows(data, size);
    case Packing::kMap:
      return UnpackMap(data, size);
    case Packing::kRuns:
      return UnpackRuns(data, size);
    default:
      return BlobPacker::Unpack(packing, data, size);
  }
}

}  // namespace worldkeep
