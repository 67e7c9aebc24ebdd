#include "chunks/section_change.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "chunks/holder_cells.h"
#include "chunks/unread.h"
#include "util/errors.h"
#include "util/working_memory.h"

namespace worldkeep {
namespace {

// For each entry a number that stands for its name. A palette without entries is air.
std::vector<int> NumberNames(const Palette<std::string>& palette,
                             std::unordered_map<std::string_view, int>& numbers) {
  std::vector<int> by_entry;
  for (const auto& entry : palette.layout().entries)
    by_entry.push_back(numbers.emplace(entry.key, numbers.size()).first->second);
  return by_entry;
}

// Whether equal bytes in the two mean equal names.
bool HaveSameIds(const Palette<std::string>& a, const Palette<std::string>& b) {
  std::unordered_map<uint16_t, std::string_view> names;
  for (const auto& entry : a.layout().entries) names.emplace(entry.id, entry.key);
  return a.layout().cells.size() == kSectionCells && b.layout().cells.size() == kSectionCells &&
         std::ranges::all_of(b.layout().entries, [&names](const auto& entry) {
           return names.emplace(entry.id, entry.key).first->second == entry.key;
         });
}

bool IsNewLight(const Light& light, const Light* before) {
  return light.current() &&
         (before == nullptr || !before->current() || before->layout().tree != light.layout().tree);
}

}  // namespace

absl::Status MakeRoomForSections(size_t count) {
  constexpr size_t kMaxSections = 2048;
  constexpr size_t kBytesOfSection = size_t{192} << 10;
  if (count > kMaxSections) {
    return Invalid("it changes the cells of more sections than the limit of {} for a column",
                   kMaxSections);
  }
  NeedMemory(count * kBytesOfSection);
  return absl::OkStatus();
}

absl::Status MakeRoomForReplaced(size_t count) {
  constexpr size_t kMaxBlocks = size_t{4} << 20;
  if (count > kMaxBlocks) {
    return Invalid(
        "it replaces more blocks at borders and beside fillers than the limit of {} for a commit",
        kMaxBlocks);
  }
  NeedMemory(3 * count * sizeof(WholeBlock));
  return absl::OkStatus();
}

std::vector<uint16_t> ChangedCells(const Palette<std::string>& before,
                                   const Palette<std::string>& after) {
  std::vector<uint16_t> cells;
  if (before.layout().cells.empty() && after.layout().cells.empty() &&
      before.Get(0) == after.Get(0))
    return cells;
  std::unordered_map<std::string_view, int> numbers = {{kEmpty, 0}};
  const std::vector<int> was = NumberNames(before, numbers);
  const std::vector<int> is = NumberNames(after, numbers);
  const bool same_ids = HaveSameIds(before, after);
  constexpr int kAtOnce = 256;
  for (int first = 0; first < kSectionCells; first += kAtOnce) {
    if (same_ids && before.layout().cells.view().substr(first, kAtOnce) ==
                        after.layout().cells.view().substr(first, kAtOnce))
      continue;
    for (int cell = first; cell < first + kAtOnce; ++cell) {
      if ((was.empty() ? 0 : was[before.EntryAt(cell)]) !=
          (is.empty() ? 0 : is[after.EntryAt(cell)]))
        cells.push_back(cell);
    }
  }
  return cells;
}

class SectionChanges::Follower {
 public:
  Follower(const SectionChanges& changes, Holder<ChunkStore>& column, ColumnFields given)
      : changes_(changes),
        schema_(changes.schema_),
        column_(column),
        parts_(schema_, column),
        given_(given) {}

  absl::Status Section(int32_t y, SectionFields given) {
    // What it holds now is for the writer to know.
    if (parts_.Blocks(y) == nullptr && !CheckBlocksReadable(parts_.KeptInSection(y)).ok())
      return absl::OkStatus();
    const BlockSection& before = Before(y) == nullptr ? air_ : *Before(y);
    auto* now = parts_.Of<BlockSection>(y);
    const Palette<std::string>& blocks = (now == nullptr ? air_ : *now).blocks;
    const std::vector<uint16_t> cells = ChangedCells(before.blocks, blocks);
    if (cells.empty()) return absl::OkStatus();
    if (!given_.heights)
      WK_RETURN_IF_ERROR(CheckUnderstood(column_.Kept(), {"BlockChunk", "HeightmapColumn"}));
    BlockPhysics* physics = given.support ? nullptr : parts_.EditPhysics(y);
    GameData* data = given.game_data ? nullptr : parts_.EditGameData(y);
    const bool beside_fillers = HasFillers(y - 1) || HasFillers(y) || HasFillers(y + 1);
    for (const uint16_t cell : cells) {
      const BlockPos at = BlockInColumn(changes_.position_, y * kSectionCells + cell);
      if (now != nullptr && !given.rotation) now->rotation.Set(cell, 0);
      if (now != nullptr && !given.filler) now->filler.Set(cell, 0);
      if (physics != nullptr) physics->support.Set(cell, 0);
      if (data != nullptr) data->cells.Set(cell, 0);
      const std::string& old = before.blocks.Get(cell);
      if (old != kEmpty && !given.filler && (beside_fillers || IsAtBorder(at)))
        replaced_.emplace_back(at, WholeBlock::Of(at, old, before.filler.Get(cell)));
      // A chest that opens is still that chest.
      if (old == kEmpty || WithoutState(old) == WithoutState(blocks.Get(cell))) continue;
      DropHealth(parts_, at);
      emptied_.insert(IndexBlockInColumn(at.x, at.y, at.z));
    }
    FollowHeights(y, blocks, cells);
    return MakeRoomForReplaced(replaced_.size());
  }

  absl::Status Finish(Spill& spill) {
    auto* all = given_.block_entities ? nullptr : column_.Get<BlockComponentChunk>();
    if (all != nullptr) {
      std::erase_if(all->block_entities,
                    [this](const BlockEntity& each) { return emptied_.contains(each.index); });
    }
    if (light_.light) {
      InvalidateOldLight(*light_.light);
      spill.AddLight(*light_.light);
    }
    for (const auto& [cell, block] : replaced_) {
      if (IsNewAt(block.origin, block.name)) continue;
      spill.AddRemoved(block, {cell});
      WK_RETURN_IF_ERROR(
          RemoveBlocks(schema_, column_, changes_.position_, {block}, spill).status());
    }
    return absl::OkStatus();
  }

 private:
  const BlockSection* Before(int32_t y) const {
    const auto found = changes_.before_.find(y);
    return found == changes_.before_.end() ? nullptr : &found->second;
  }

  bool HasFillers(int32_t y) const {
    return std::ranges::any_of(std::array{Before(y), parts_.Blocks(y)}, [](const auto* blocks) {
      return blocks != nullptr &&
             std::ranges::any_of(blocks->filler.layout().entries,
                                 [](const auto& each) { return each.key != 0; });
    });
  }

  static bool IsAtBorder(BlockPos at) {
    constexpr int32_t kLast = kSectionSize - 1;
    const auto [low, high] = std::minmax({at.x & kLast, at.z & kLast});
    return low == 0 || high == kLast;
  }

  // Whether the writer has just put that block there, so that it is not the one that was replaced.
  bool IsNewAt(BlockPos at, const std::string& name) const {
    const BlockSection* before = Before(SectionOf(at).y);
    return ColumnOf(at) == changes_.position_ && BlockAt(parts_, at) == name &&
           (before == nullptr || before->blocks.Get(CellOf(at)) != name);
  }

  // Of the cells above one another, only the top opaque one and that at the height can move it.
  void FollowHeights(int32_t y, const Palette<std::string>& blocks,
                     const std::vector<uint16_t>& cells) {
    const BlockChunk* surface = parts_.Surface();
    std::array<bool, kMapCells> done{};
    if (!given_.light) light_.AddLight({y, y});
    for (auto cell = cells.rbegin(); surface != nullptr && cell != cells.rend(); ++cell) {
      const int map_cell = *cell % kMapCells;
      if (done[map_cell]) continue;
      const BlockPos at = BlockInColumn(changes_.position_, y * kSectionCells + *cell);
      const int32_t old = (changes_.heights_ ? *changes_.heights_ : surface->heights)[map_cell];
      const bool decides =
          at.y <= surface->heights[map_cell] || schema_.IsOpaque(blocks.Get(*cell));
      if (decides && !given_.heights) UpdateHeight(schema_, parts_, at);
      done[map_cell] = decides;
      const int32_t height = surface->heights[map_cell];
      const auto [low, high] = std::minmax({at.y, old, height});
      if (!given_.light || height != old) light_.AddLight({low >> 5, high >> 5});
    }
  }

  void InvalidateOldLight(Heights heights) {
    for (auto y = parts_.SectionAtOrBelow(heights.max); y && *y >= heights.min;
         y = parts_.SectionAtOrBelow(*y - 1)) {
      auto* now = parts_.Of<BlockSection>(*y);
      if (now == nullptr || (given_.light && changes_.changed_.contains(*y))) continue;
      const BlockSection* before = Before(*y);
      for (const auto light : {&BlockSection::local_light, &BlockSection::global_light}) {
        if (!IsNewLight(now->*light, before == nullptr ? nullptr : &(before->*light)))
          (now->*light).Invalidate();
      }
    }
  }

  const SectionChanges& changes_;
  const Schema& schema_;
  Holder<ChunkStore>& column_;
  HolderParts parts_;
  ColumnFields given_;
  const BlockSection air_;
  std::vector<std::pair<BlockPos, WholeBlock>> replaced_;
  std::set<int32_t> emptied_;  // by IndexBlockInColumn
  Spill light_;
};

SectionChanges::SectionChanges(const Schema& schema, Holder<ChunkStore>& column, ColumnPos position)
    : schema_(schema), position_(position) {
  if (const auto* surface = column.Get<BlockChunk>()) heights_ = surface->heights;
  const auto* all = column.Get<ChunkColumn>();
  if (all == nullptr) return;
  for (const auto& [y, section] : all->sections) {
    if (const auto* blocks = section.Get<BlockSection>()) before_.emplace(y, *blocks);
  }
}

absl::Status SectionChanges::Finish(Holder<ChunkStore>& column, ColumnFields given, Spill& spill) {
  Follower follower(*this, column, given);
  for (const auto& [y, fields] : changed_) {
    WK_RETURN_IF_ERROR(CheckHeight(y, {}));
    WK_RETURN_IF_ERROR(At(fmt::format("section {}", y), follower.Section(y, fields)));
  }
  return follower.Finish(spill);
}

}  // namespace worldkeep
