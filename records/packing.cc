#include "records/packing.h"

#include <algorithm>
#include <array>

#include "records/packing/schemes.h"
#include "util/compression.h"
#include "util/errors.h"

namespace worldkeep {
namespace {

constexpr size_t kSmallestWorthPacking = 64;
constexpr size_t kLongPalette = 2048;

// Packings are stored by these numbers.
constexpr uint16_t kZstd = 1;

struct Scheme {
  uint16_t number;
  bool dense;
  std::array<std::string_view, 4> keys;
  std::optional<std::string> (*pack)(std::string_view);
  std::optional<std::string> (*unpack)(std::string_view, size_t);
};

constexpr auto kSchemes = std::to_array<Scheme>({
    {2, false, {"Cells", "Levels", "Support"}, PackCells, UnpackCells},
    {3, false, {"Heights", "Tints"}, PackMap, UnpackMap},
    {4, false, {"Runs"}, PackRuns, UnpackRuns},
    {8, false, {"Tints"}, PackTabledMap, UnpackTabledMap},
    {5, true, {"Cells", "Levels", "Support", "Ticking"}, PackDenseCells, UnpackDenseCells},
    {6, true, {"Heights", "Tints"}, PackDenseMap, UnpackDenseMap},
    {7, true, {"Runs"}, PackDenseRuns, UnpackDenseRuns},
});

const Scheme* FindScheme(uint16_t number) {
  const auto* found = std::ranges::find(kSchemes, number, &Scheme::number);
  return found == kSchemes.end() ? nullptr : found;
}

BlobPacker::Packed PackBytes(std::string_view key, std::string_view content, bool dense) {
  if (content.size() < kSmallestWorthPacking) return {};
  // The text of a section is mostly its palette, in which little recurs.
  if (key.empty() && content.size() < kLongPalette &&
      content.find("Cells") != std::string_view::npos)
    return {};
  // Keys and names recur from record to record, so the engine's own compression does better on
  // them, unless they also recur within this one.
  size_t to_beat = key.empty() ? content.size() / 3 : content.size();
  BlobPacker::Packed best;
  const auto consider = [&](uint16_t packing, std::optional<std::string> data) {
    if (!data || data->size() >= to_beat) return;
    to_beat = data->size();
    best = {packing, *std::move(data)};
  };
  for (const Scheme& scheme : kSchemes) {
    if ((dense || !scheme.dense) && !key.empty() && std::ranges::count(scheme.keys, key) > 0)
      consider(scheme.number, scheme.pack(content));
  }
  // A scheme does badly on noise, and on patterns that repeat from afar.
  const bool doubtful =
      best.packing == 0 || (best.data.size() > content.size() / 4 && best.data.size() > 4096);
  if (doubtful || dense) consider(kZstd, Compress({content}, dense && doubtful ? 15 : 3));
  return best;
}

class DensePacker final : public VoxelPacker {
 public:
  Packed Pack(std::string_view key, std::string_view content) const override {
    return PackBytes(key, content, true);
  }
};

// Leaves the cells, maps and runs as they are, and lists them.
class ListingUnpacker final : public VoxelPacker {
 public:
  struct Blob {
    uint16_t packing;
    std::string data;
    size_t size;
  };

  explicit ListingUnpacker(std::vector<Blob>& blobs) : blobs_(blobs) {}

  absl::StatusOr<std::string> Unpack(uint16_t packing, std::string_view data,
                                     size_t size) const override {
    if (FindScheme(packing) == nullptr) return VoxelPacker::Unpack(packing, data, size);
    blobs_.push_back({packing, std::string(data), size});
    return std::to_string(size);
  }

 private:
  std::vector<Blob>& blobs_;
};

// An edit mostly changes one array of several, so this unpacks only those whose bytes differ. False
// means unknown. It may call equal content different if other arrays of it are packed, which costs
// only a write.
bool PlainlyDiffer(std::string_view payload, std::string_view other) {
  std::array<std::vector<ListingUnpacker::Blob>, 2> blobs;
  const auto a = FromCapnp(payload, ListingUnpacker(blobs[0]));
  const auto b = FromCapnp(other, ListingUnpacker(blobs[1]));
  if (!std::ranges::equal(blobs[0], blobs[1], {}, &ListingUnpacker::Blob::size,
                          &ListingUnpacker::Blob::size))
    return false;
  const auto unpack = [](const auto& blob) {
    return VoxelPacker().Unpack(blob.packing, blob.data, blob.size);
  };
  return a != b || !std::ranges::equal(blobs[0], blobs[1], [&](const auto& x, const auto& y) {
           return x.data == y.data || unpack(x) == unpack(y);
         });
}

bool IsDense(std::string_view payload) {
  std::vector<ListingUnpacker::Blob> blobs;
  return FromCapnp(payload, ListingUnpacker(blobs)).ok() &&
         std::ranges::any_of(blobs,
                             [](const auto& blob) { return FindScheme(blob.packing)->dense; });
}

}  // namespace

BlobPacker::Packed VoxelPacker::Pack(std::string_view key, std::string_view content) const {
  return PackBytes(key, content, false);
}

absl::StatusOr<std::string> VoxelPacker::Unpack(uint16_t packing, std::string_view data,
                                                size_t size) const {
  if (packing == kZstd) {
    WK_ASSIGN_OR_RETURN(std::string content, Decompress(data, size));
    if (content.size() != size) return Invalid("has {} bytes, not {}", content.size(), size);
    return content;
  }
  const Scheme* scheme = FindScheme(packing);
  if (scheme == nullptr) return BlobPacker::Unpack(packing, data, size);
  std::optional<std::string> content = scheme->unpack(data, size);
  if (!content)
    return Invalid("its {} are not {} bytes in packing {}", scheme->keys.front(), size, packing);
  return *std::move(content);
}

absl::StatusOr<std::string> SkippingPacker::Unpack(uint16_t packing, std::string_view data,
                                                   size_t size) const {
  if (FindScheme(packing) != nullptr) return std::string(size, '\0');
  return VoxelPacker::Unpack(packing, data, size);
}

absl::StatusOr<std::string> OutlinePacker::Unpack(uint16_t packing, std::string_view data,
                                                  size_t size) const {
  if (FindScheme(packing) != nullptr) return std::string();
  return VoxelPacker::Unpack(packing, data, size);
}

absl::StatusOr<std::optional<std::string>> RepackDense(std::string_view payload) {
  if (IsDense(payload)) return std::nullopt;
  const absl::StatusOr<Document> document = FromCapnp(payload, VoxelPacker());
  WK_RETURN_IF_ERROR(document.status());
  WK_ASSIGN_OR_RETURN(std::string dense, ToCapnp(*document, DensePacker()));
  if (dense.size() >= payload.size()) return std::nullopt;
  if (FromCapnp(dense, VoxelPacker()) != document)
    return absl::InternalError("the dense packing does not unpack to the same content");
  return dense;
}

bool SamePayloads(std::string_view payload, std::string_view other) {
  if (payload == other) return true;
  if (PlainlyDiffer(payload, other)) return false;
  const auto a = FromCapnp(payload, VoxelPacker());
  return a.ok() && a == FromCapnp(other, VoxelPacker());
}

}  // namespace worldkeep
