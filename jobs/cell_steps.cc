// The steps of a migration that change blocks and fluids.
#include <fnmatch.h>
#include <algorithm>

#include "chunks/block_change.h"
#include "chunks/column_access.h"
#include "chunks/holder_cells.h"
#include "chunks/unread.h"
#include "jobs/migration.h"
#include "util/errors.h"
#include "worldkeep/chunks/cell.h"

namespace worldkeep {
namespace {

using Op = PlanStep::Op;

// None if the step leaves the name alone.
std::optional<std::string> NewName(const PlanStep& step, const games::Traits& game,
                                   const std::string& name) {
  if (name == kEmpty || game.IsVoid(name)) return std::nullopt;
  const std::string block(WithoutState(name));
  const auto matches = [&step](const std::string& each) {
    return step.matching.empty() ? each == *step.from.As<std::string>()
                                 : fnmatch(step.matching.c_str(), each.c_str(), 0) == 0;
  };
  const std::string& to = *step.to.As<std::string>();
  if (matches(name)) return name == to && !step.level ? std::nullopt : std::optional(to);
  if (!matches(block)) return std::nullopt;
  return step.op == Op::kRenameBlock ? fmt::format("*{}{}", to, name.substr(block.size() + 1)) : to;
}

// By the palettes alone, so that most columns are never decoded.
bool Concerns(const PlanStep& step, const games::Traits& game, Document& column, bool blocks) {
  return std::ranges::any_of(SectionsOf(column), [&](const SectionSlot& section) {
    const auto* holder = section.holder->As<Document>();
    const Array* keys = holder == nullptr ? nullptr
                        : blocks          ? PaletteKeys(*holder, "Block", "Blocks")
                                          : PaletteKeys(*holder, "Fluid", "Fluids");
    return keys != nullptr && std::ranges::any_of(*keys, [&](const Value& key) {
             return key.As<std::string>() != nullptr && NewName(step, game, *key.As<std::string>());
           });
  });
}

// Calls `change` with each cell that the step concerns, and its new name.
absl::Status ForEachCell(const PlanStep& step, const games::Traits& game,
                         const Palette<std::string>& palette, Counts& counts,
                         absl::FunctionRef<absl::Status(int, const std::string&)> change) {
  std::vector<std::optional<std::string>> names;
  const std::vector<int> cells = palette.Counts();
  for (const auto& entry : palette.layout().entries) {
    const int count = cells[names.size()];
    if (names.emplace_back(NewName(step, game, entry.key)) && count > 0)
      counts[fmt::format("{}: {}", step.label, entry.key)] += count;
  }
  if (std::ranges::none_of(names, [](const auto& name) { return name.has_value(); }))
    return absl::OkStatus();
  for (int cell = 0; cell < kSectionCells; ++cell) {
    if (const auto& name = names[palette.EntryAt(cell)]) WK_RETURN_IF_ERROR(change(cell, *name));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ApplyToCells(const PlanStep& step, const games::Traits& game, const Address& address,
                          Document& column, Counts& counts, Spill& spill) {
  const bool of_blocks = step.op == Op::kRenameBlock || step.op == Op::kReplaceBlock;
  WK_RETURN_IF_ERROR(RefuseUnread(UnreadPartsOf(column, of_blocks ? kBlocks : kFluids)));
  if (!Concerns(step, game, column, of_blocks)) return absl::OkStatus();
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(auto holder, Holder<ChunkStore>::Decode(schema.chunks(), std::move(column)));
  WK_RETURN_IF_ERROR(CheckUnderstood(holder.Kept(), {"ChunkColumn"}));
  // A copy is walked, since the changes rearrange the palettes, and reach into other sections.
  const ChunkColumn before = *holder.Get<ChunkColumn>();
  for (const auto& each : before.sections) {
    const int32_t y = each.first;
    WK_RETURN_IF_ERROR(At(fmt::format("section {}", y),
                          CheckUnderstood(each.second.Kept(), {of_blocks ? "Block" : "Fluid"})));
    const auto* old_blocks = each.second.Get<BlockSection>();
    const auto* old_fluids = each.second.Get<FluidSection>();
    if (of_blocks ? old_blocks == nullptr : old_fluids == nullptr) continue;
    Holder<ChunkStore>& section = holder.Get<ChunkColumn>()->sections.at(y);
    auto* blocks = section.Get<BlockSection>();
    auto* fluids = section.Get<FluidSection>();
    const auto change = [&](int cell, const std::string& name) {
      if (name.size() > kMaxNameBytes)
        return Invalid("the name {} is longer than the limit of {} bytes", name, kMaxNameBytes);
      if (step.op == Op::kReplaceBlock) {
        // A block of several cells is replaced once, at its origin, in whichever column that is.
        return SetBlock(schema, holder, BlockInColumn(address.column, y * kSectionCells + cell),
                        old_blocks->filler.Get(cell) == 0 ? name : kEmpty, spill);
      }
      if (step.op == Op::kReplaceFluid) {
        const uint8_t old = fluids->levels.Get(cell);
        ChangeFluid(*fluids, blocks, cell, {name, step.level.value_or(LevelFor(name, old))});
      } else {
        (of_blocks ? blocks->blocks : fluids->fluids).Set(cell, name);
      }
      return absl::OkStatus();
    };
    WK_RETURN_IF_ERROR(ForEachCell(step, game, of_blocks ? old_blocks->blocks : old_fluids->fluids,
                                   counts, change));
  }
  column = holder.Encode();
  return absl::OkStatus();
}

}  // namespace worldkeep
