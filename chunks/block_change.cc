#include "chunks/block_change.h"

#include <algorithm>

#include "chunks/model_form.h"
#include "chunks/unread.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

// The largest offset that a filler holds, in either direction.
constexpr int kFillerReach = 16;

// Wraps around at the limits of the coordinates.
int32_t Moved(int32_t from, int by) { return static_cast<int32_t>(int64_t{from} + by); }

// With a sign of -1, from a cell to its origin.
BlockPos ByFiller(BlockPos from, uint16_t filler, int sign) {
  const auto offset = [=](int shift) { return sign * (((filler >> shift & 31) ^ 16) - 16); };
  return {Moved(from.x, offset(0)), Moved(from.y, offset(10)), Moved(from.z, offset(5))};
}

absl::Status CheckBlocksOf(const ColumnParts& column, int32_t y) {
  if (column.Blocks(y) != nullptr) return absl::OkStatus();
  return CheckBlocksReadable(column.KeptInSection(y));
}

// The y of the top opaque block, or `none`. Nothing if a section that cannot be read may have it.
std::optional<int32_t> FindTop(const Schema& schema, const ColumnParts& column, BlockPos at,
                               int32_t none) {
  for (auto section = column.SectionAtOrBelow(kMaxSectionY); section;
       section = column.SectionAtOrBelow(*section - 1)) {
    const BlockSection* blocks = column.Blocks(*section);
    if (blocks == nullptr && !CheckBlocksOf(column, *section).ok()) return std::nullopt;
    if (blocks == nullptr || blocks->blocks.layout().entries.empty()) continue;
    const int32_t bottom = *section * kSectionSize;
    for (int32_t y = bottom + kSectionSize - 1; y >= bottom; --y) {
      if (schema.IsOpaque(blocks->blocks.Get(IndexInSection(at.x, y, at.z)))) return y;
    }
  }
  return none;
}

// Nothing for air.
std::optional<WholeBlock> WholeBlockAt(const ColumnParts& column, BlockPos position) {
  const std::string_view name = BlockAt(column, position);
  if (name == kEmpty) return std::nullopt;
  const BlockSection& section = *column.Blocks(SectionOf(position).y);
  return WholeBlock::Of(position, std::string(name), section.filler.Get(CellOf(position)));
}

// The cell first.
std::vector<BlockPos> CellsWith(const ColumnParts& column, BlockPos position,
                                const std::optional<WholeBlock>& block) {
  std::vector<BlockPos> cells;
  if (block) cells = block->CellsIn(column, ColumnOf(position));
  std::erase(cells, position);
  cells.insert(cells.begin(), position);
  return cells;
}

absl::Status CheckReplaceable(const ColumnParts& column, BlockPos position) {
  WK_RETURN_IF_ERROR(CheckCell(column, position, {"Block", "BlockPhysics", "BlockComponent"}));
  WK_RETURN_IF_ERROR(CheckBlocksOf(column, SectionOf(position).y));
  const BlockChunk* surface = column.Surface();
  if (surface == nullptr || surface->heights[IndexInMap(position.x, position.z)] != position.y)
    return absl::OkStatus();
  for (auto y = column.SectionAtOrBelow(kMaxSectionY); y; y = column.SectionAtOrBelow(*y - 1)) {
    const absl::Status status = CheckBlocksOf(column, *y);
    if (!status.ok())
      return At(fmt::format("the new height cannot be told: section {}", *y), status);
  }
  return absl::OkStatus();
}

// The data of a BlockHealthChunk without that block's entries. Nothing if it has none.
std::optional<std::string> WithoutHealthOf(std::string_view data, BlockPos position) {
  constexpr uint8_t kFormat = 2;
  ByteReader reader(data);
  if (reader.Big<uint8_t>() != kFormat) return std::nullopt;
  std::string out(1, kFormat);
  for (const size_t entry_bytes : {24, 16}) {  // damaged blocks, then fragile ones
    std::string entries;
    for (auto left = reader.Big<uint32_t>(); left > 0 && reader.ok(); --left) {
      const std::string_view entry = reader.Take(entry_bytes);
      ByteReader place(entry);
      const BlockPos at{place.Big<int32_t>(), place.Big<int32_t>(), place.Big<int32_t>()};
      if (at.y != position.y || CellOf(at) != CellOf(position)) entries += entry;
    }
    PutBig<uint32_t>(out, entries.size() / entry_bytes);
    out += entries;
  }
  return reader.done() && out.size() < data.size() ? std::optional(std::move(out)) : std::nullopt;
}

}  // namespace

WholeBlock WholeBlock::Of(BlockPos cell, std::string name, uint16_t filler) {
  return {ByFiller(cell, filler, -1), std::move(name)};
}

// Each filler in a section's palette can lead to the origin from one cell alone.
std::vector<BlockPos> WholeBlock::CellsIn(const ColumnParts& column, ColumnPos position) const {
  std::vector<BlockPos> cells;
  for (int32_t y = (origin.y - kFillerReach) >> 5; y <= (origin.y + kFillerReach) >> 5; ++y) {
    const BlockSection* section = column.Blocks(y);
    if (section == nullptr) continue;
    const auto look = [&](uint16_t filler) {
      const BlockPos cell = ByFiller(origin, filler, 1);
      if (SectionOf(cell) == SectionPos{position, y} &&
          section->filler.Get(CellOf(cell)) == filler && section->blocks.Get(CellOf(cell)) == name)
        cells.push_back(cell);
    };
    look(0);
    for (const auto& entry : section->filler.layout().entries) {
      if (entry.key != 0) look(entry.key);
    }
  }
  return cells;
}

// A block's cells fill a box, so it goes on only where they touch the border.
void Spill::AddRemoved(const WholeBlock& block, const std::vector<BlockPos>& cells) {
  const ColumnPos own = ColumnOf(cells.front());
  Area reach = Area::Between(own, ColumnOf(block.origin));
  for (const BlockPos cell : cells) {
    const ColumnPos low = ColumnOf({Moved(cell.x, -1), 0, Moved(cell.z, -1)});
    const ColumnPos high = ColumnOf({Moved(cell.x, 1), 0, Moved(cell.z, 1)});
    reach = {{std::min(reach.min.x, low.x), std::min(reach.min.z, low.z)},
             {std::max(reach.max.x, high.x), std::max(reach.max.z, high.z)}};
  }
  if (reach.min == reach.max) return;
  const bool large = cells.size() > 1 || cells.front() != block.origin;
  Area::Around(own, 1).ForEach([&](ColumnPos each) {
    if (each != own && reach.Contains(each))
      removed[each].push_back({block.origin, block.name, large});
  });
}

void Spill::AddLight(Heights heights) {
  const Heights old = light.value_or(heights);
  light = {std::min(old.min, heights.min), std::max(old.max, heights.max)};
}

absl::Status AtBlock(BlockPos position, const absl::Status& status) {
  if (status.ok()) return status;
  return At(fmt::format("block {} {} {}", position.x, position.y, position.z), status);
}

absl::Status CheckUnderstood(const std::vector<const KeptComponent*>& kept,
                             std::initializer_list<std::string_view> names) {
  for (const KeptComponent* each : kept) {
    if (std::ranges::find(names, each->name) == names.end()) continue;
    const std::string what =
        fmt::format("component {} of version {} is kept as it came, and cannot be read", each->name,
                    VersionOfComponent(each->value));
    if (absl::IsUnimplemented(each->problem)) return Unimplemented("{}", what);
    return each->problem.ok() ? FailedPrecondition("{}", what) : At(what, each->problem);
  }
  return absl::OkStatus();
}

absl::Status CheckHeight(int32_t section, Heights heights) {
  if (heights.Contains(section)) return absl::OkStatus();
  return Invalid("section {} (y {} to {}) is outside the limits of this world, y {} to {}", section,
                 int64_t{section} * kSectionSize, (int64_t{section} + 1) * kSectionSize - 1,
                 heights.min * kSectionSize, (heights.max + 1) * kSectionSize - 1);
}

absl::Status CheckCellName(std::string_view name) {
  if (name.size() > kMaxNameBytes) {
    return Invalid("the name is longer than the limit of {} bytes", kMaxNameBytes);
  }
  if (!name.empty() && Printable(name) == name) return absl::OkStatus();
  return Invalid("\"{}\" is not a name: it must be printable text", Printable(name));
}

absl::Status CheckRotation(int rotation) {
  if (rotation < kRotations) return absl::OkStatus();
  return Invalid("rotation {} is beyond the game's, which are 0 to {}", rotation, kRotations - 1);
}

absl::Status CheckFluid(const Fluid& fluid) {
  if (fluid.level > Levels::kMax) return Invalid("a fluid's level is at most {}", Levels::kMax);
  return CheckCellName(fluid.name);
}

Fluid Settled(Fluid fluid) {
  return fluid.name == kEmpty || fluid.level == 0 ? Fluid() : std::move(fluid);
}

uint8_t LevelFor(std::string_view fluid, uint8_t old) {
  constexpr uint8_t kSourceLevel = 1;
  constexpr uint8_t kFullLevel = 8;
  if (fluid == kEmpty) return 0;
  if (fluid.ends_with("_Source")) return kSourceLevel;
  return old != 0 ? old : kFullLevel;
}

void ChangeFluid(FluidSection& fluids, BlockSection* blocks, int cell, const Fluid& fluid) {
  Fluid settled = Settled(fluid);
  if (fluids.fluids.Get(cell) == settled.name && fluids.levels.Get(cell) == settled.level) return;
  fluids.fluids.Set(cell, std::move(settled.name));
  fluids.levels.Set(cell, settled.level);
  if (blocks == nullptr) return;
  blocks->local_light.Invalidate();
  blocks->global_light.Invalidate();
}

absl::Status CheckCell(const ColumnParts& column, BlockPos position,
                       std::initializer_list<std::string_view> components) {
  const int32_t y = SectionOf(position).y;
  WK_RETURN_IF_ERROR(CheckHeight(y, {}));
  WK_RETURN_IF_ERROR(CheckUnderstood(column.KeptInColumn(), {"ChunkColumn"}));
  return CheckUnderstood(column.KeptInSection(y), components);
}

absl::Status CheckBlockChange(const ColumnParts& column, BlockPos position,
                              std::string_view block) {
  WK_RETURN_IF_ERROR(CheckCellName(block));
  for (const BlockPos cell : CellsWith(column, position, WholeBlockAt(column, position)))
    WK_RETURN_IF_ERROR(CheckReplaceable(column, cell));
  return CheckUnderstood(column.KeptInColumn(),
                         {"BlockChunk", "HeightmapColumn", "BlockComponentChunk"});
}

std::vector<BlockPos> ChangeBlock(const Schema& schema, ColumnParts& column, BlockPos position,
                                  std::string_view block, Spill& spill) {
  if (BlockAt(column, position) == block) return {};
  std::string name(block);  // first, since `block` may point into a palette
  const std::optional<WholeBlock> old = WholeBlockAt(column, position);
  std::vector<BlockPos> cells = CellsWith(column, position, old);
  if (old) spill.AddRemoved(*old, cells);
  for (const BlockPos cell : cells) {
    const int32_t y = SectionOf(cell).y;
    BlockSection& section = column.EditBlocks(y);
    ResetCell(section, column.EditPhysics(y), CellOf(cell), std::exchange(name, kEmpty));
    if (GameData* data = column.EditGameData(y)) data->cells.Set(CellOf(cell), 0);
    DropHealth(column, cell);
    const Heights affected = UpdateHeight(schema, column, cell);
    InvalidateLight(column, affected, Lights::kBoth);
    spill.AddLight(affected);
  }
  return cells;
}

Spill SpillOf(const ColumnParts& column, BlockPos position) {
  Spill spill;
  if (const std::optional<WholeBlock> block = WholeBlockAt(column, position))
    spill.AddRemoved(*block, CellsWith(column, position, block));
  return spill;
}

void ResetCell(BlockSection& section, BlockPhysics* physics, int cell, std::string block) {
  section.blocks.Set(cell, std::move(block));
  section.rotation.Set(cell, 0);
  section.filler.Set(cell, 0);
  if (physics != nullptr) physics->support.Set(cell, 0);
}

void DropHealth(ColumnParts& column, BlockPos position) {
  if (BlockHealthSection* health = column.EditSectionHealth(SectionOf(position).y)) {
    const std::string key = std::to_string(CellOf(position));
    health->health.Remove(key);
    health->fragility.Remove(key);
  }
  if (BlockHealthChunk* health = column.EditHealth()) {
    if (auto data = WithoutHealthOf(health->data.view(), position))
      health->data = Bytes(*std::move(data));
  }
}

// A stored height is trusted while a block stands there, since the game that wrote it knows better
// than a name can tell which blocks are opaque.
Heights UpdateHeight(const Schema& schema, ColumnParts& column, BlockPos position) {
  const BlockChunk* surface = column.Surface();
  if (surface == nullptr) return {position.y >> 5, position.y >> 5};
  const int map_cell = IndexInMap(position.x, position.z);
  const int32_t old = surface->heights[map_cell];
  int32_t height =
      position.y > old && schema.IsOpaque(BlockAt(column, position)) ? position.y : old;
  if (position.y == old || BlockAt(column, {position.x, old, position.z}) == kEmpty)
    height = FindTop(schema, column, position, surface->no_height).value_or(height);
  if (height != old)
    column.EditSurface()->heights[map_cell] = std::clamp<int32_t>(height, INT16_MIN, INT16_MAX);
  const auto [low, high] = std::minmax({position.y, old, height});
  return {low >> 5, high >> 5};
}

void InvalidateLight(ColumnParts& column, Heights heights, Lights lights) {
  const bool both = lights == Lights::kBoth;
  for (auto y = column.SectionAtOrBelow(heights.max); y && *y >= heights.min;
       y = *y == heights.min ? std::nullopt : column.SectionAtOrBelow(*y - 1)) {
    const BlockSection* seen = column.Blocks(*y);
    if (seen == nullptr || (seen->global_light.dropped() && (!both || seen->local_light.dropped())))
      continue;
    BlockSection& section = column.EditBlocks(*y);
    section.global_light.Invalidate();
    if (both) section.local_light.Invalidate();
  }
}

std::string_view BlockAt(const ColumnParts& column, BlockPos position) {
  const BlockSection* section = column.Blocks(SectionOf(position).y);
  if (section == nullptr) return kEmpty;
  return section->blocks.Get(CellOf(position));
}

bool IsAllEmpty(const Palette<std::string>& palette) {
  const std::vector<int> counts = palette.Counts();
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 && palette.layout().entries[i].key != kEmpty) return false;
  }
  return true;
}

std::string_view WithoutState(std::string_view block) {
  const size_t state = block.starts_with('*') ? block.find("_State_") : std::string_view::npos;
  return state == std::string_view::npos ? block : block.substr(1, state - 1);
}

}  // namespace worldkeep
