#include "map/layers.h"

#include "chunks/column_access.h"
#include "chunks/holder_cells.h"
#include "compare/cell_diff.h"
#include "map/shading.h"
#include "records/record_documents.h"
#include "util/errors.h"

namespace worldkeep::map {
namespace {

constexpr uint8_t kOpaque = 255;
constexpr Rgb kEmptied = Rgb::Of(0xff3b4e);
constexpr Rgb kFilled = Rgb::Of(0x2be08a);
constexpr Rgb kAltered = Rgb::Of(0xffc233);

Sketch Hatched() {
  Sketch sketch(kSectionSize);
  for (int at = 0; at < kMapCells; ++at) {
    const int x = at % kSectionSize;
    const int z = at / kSectionSize;
    sketch.At(x, z) = Pixel::Of(Rgb::Of((x + z) % 8 < 4 ? 0xff0000 : 0x600000), kOpaque);
  }
  return sketch;
}

// On a scale of logarithms, which does not depend on the other columns.
Sketch Heated(uint64_t count, double least, double most) {
  if (count == 0) return Sketch(kSectionSize);
  const double share =
      std::clamp(std::log(static_cast<double>(count) / least) / std::log(most / least), 0.0, 1.0);
  return Sketch(kSectionSize, Pixel::Of(Heat(share), static_cast<uint8_t>(140 + 80 * share)));
}

absl::StatusOr<Sketch> Entities(const StoredObject& column) {
  WK_ASSIGN_OR_RETURN(Document outline, UnpackOutline(column.records));
  WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(outline, kEntities)));
  Sketch sketch(kSectionSize);
  ForEachHolder(column.address, outline, [&](const HolderLocation& spot) {
    if (spot.kind != HolderLocation::Kind::kEntity || spot.nested) return;
    const BlockPos at = BlockOf(spot.position.value_or(Vector3())).value_or(BlockPos());
    sketch.At(at.x & 31, at.z & 31) = Pixel::Of(Rgb::Of(0xff2fd0), kOpaque);
  });
  return sketch;
}

absl::StatusOr<Sketch> TrySketch(Layer layer, const StoredObject& stored, TerrainView& view) {
  WK_RETURN_IF_ERROR(stored.status);
  if (layer == Layer::kBytes) return Heated(BytesOf(stored), 1e3, 1e6);
  if (layer == Layer::kEntities) return Entities(stored);
  WK_ASSIGN_OR_RETURN(const Holder<ChunkStore> column, stored.ToColumn(Schema::Default()));
  WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(column, kCells)));
  if (layer == Layer::kTicking) return Heated(TickingBlocksOf(column), 1, 1e4);
  const std::array<Top, kMapCells> tops = view.Of(column);
  Sketch sketch(kSectionSize);
  for (int at = 0; at < kMapCells; ++at) {
    if (!tops[at].material.empty())
      sketch.At(at % kSectionSize, at / kSectionSize) =
          Pixel::Of(tops[at].colour, kOpaque, tops[at].height);
  }
  return sketch;
}

}  // namespace

Sketch SketchOf(Layer layer, const StoredObject& column, TerrainView& view) {
  if (absl::IsNotFound(column.status)) return Sketch(kSectionSize);
  absl::StatusOr<Sketch> sketch = TrySketch(layer, column, view);
  return sketch.ok() ? *std::move(sketch) : Hatched();
}

Sketch SketchOfChanges(const StoredObject& before, const StoredObject& after,
                       const games::Traits& game) {
  if (absl::IsNotFound(after.status)) return Sketch(kSectionSize, Pixel::Of(kEmptied, 130));
  if (absl::IsNotFound(before.status)) return Sketch(kSectionSize, Pixel::Of(kFilled, 70));
  std::array<std::optional<int>, kMapCells> gains{};
  const absl::Status compared =
      ForEachChangedCell(before, after, game, [&](BlockPos at, Effect effect) {
        std::optional<int>& gain = gains[IndexInMap(at.x, at.z)];
        gain = gain.value_or(0) + (effect == Effect::kAdded     ? 1
                                   : effect == Effect::kRemoved ? -1
                                                                : 0);
      });
  if (!compared.ok()) return Hatched();
  Sketch sketch(kSectionSize);
  for (int at = 0; at < kMapCells; ++at) {
    if (const std::optional<int> gain = gains[at])
      sketch.At(at % kSectionSize, at / kSectionSize) = Pixel::Of(*gain > 0   ? kFilled
                                                                  : *gain < 0 ? kEmptied
                                                                              : kAltered,
                                                                  215);
  }
  return sketch;
}

}  // namespace worldkeep::map
