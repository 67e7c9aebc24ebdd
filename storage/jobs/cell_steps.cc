// The steps of a migration that change blocks and fluids.
#include <fnmatch.h>
#include <algorithm>

#include "worldkeep/chunks/cell.h"
#include "worldkeep/chunks/internal/block_change.h"
#include "worldkeep/chunks/internal/model_form.h"
#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/storage/jobs/migration.h"

namespace worldkeep {
namespace {

using Op = PlanStep::Op;

// Hytale names a state of a block "*BLOCK_State_Definitions_STATE".
constexpr std::string_view kStateInfix = "_State_";

// None if the step leaves the name alone.
std::optional<std::string> NewName(const PlanStep& step, const std::string& name) {
  if (name == kEmpty) return std::nullopt;
  const size_t infix = name.starts_with('*') ? name.find(kStateInfix) : std::string::npos;
  const std::string block = infix == std::string::npos ? name : name.substr(1, infix - 1);
  const auto matches = [&step](const std::string& each) {
    return step.matching.empty() ? each == *step.from.As<std::string>()
                                 : fnmatch(step.matching.c_str(), each.c_str(), 0) == 0;
  };
  const std::string& to = *step.to.As<std::string>();
  if (matches(name)) return name == to && !step.level ? std::nullopt : std::optional(to);
  if (!matches(block)) return std::nullopt;
  return step.op == Op::kRenameBlock ? fmt::format("*{}{}", to, name.substr(infix)) : to;
}

// By the palettes alone, so that most columns are never decoded.
absl::StatusOr<bool> Concerns(const PlanStep& step, Document& column, bool blocks) {
  const char* name = blocks ? "Block" : "Fluid";
  bool concerns = false;
  for (const auto& [y, section] : SectionsOf(column)) {
    const Document* components = ComponentsOf(*section);
    const Value* component = components == nullptr ? nullptr : components->Find(name);
    if (component == nullptr) continue;
    if (!IsModelForm(name, *component))
      return Refused("section {}: component {} is kept as it came, and cannot be read", y, name);
    const auto* palette = component->As<Document>()->Get<Document>(blocks ? "Blocks" : "Fluids");
    const Array* keys = palette == nullptr ? nullptr : palette->Get<Array>("Keys");
    concerns = concerns ||
               (keys != nullptr && std::ranges::any_of(*keys, [&step](const Value& key) {
                  return key.As<std::string>() != nullptr && NewName(step, *key.As<std::string>());
                }));
  }
  return concerns;
}

// Calls `change` with each cell that the step concerns, and its new name.
absl::Status ForEachCell(const PlanStep& step, const Palette<std::string>& palette, Counts& counts,
                         absl::FunctionRef<absl::Status(int, const std::string&)> change) {
  std::vector<std::optional<std::string>> names;
  const std::vector<int> cells = palette.Counts();
  for (const auto& entry : palette.layout().entries) {
    const int count = cells[names.size()];
    if (names.emplace_back(NewName(step, entry.key)) && count > 0)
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

absl::Status ApplyToCells(const PlanStep& step, Document& column, Counts& counts) {
  const bool of_blocks = step.op == Op::kRenameBlock || step.op == Op::kReplaceBlock;
  WK_ASSIGN_OR_RETURN(const bool concerned, Concerns(step, column, of_blocks));
  if (!concerned) return absl::OkStatus();
  const Schema& schema = Schema::Default();
  WK_ASSIGN_OR_RETURN(auto holder, Holder<ChunkStore>::Decode(schema.chunks(), std::move(column)));
  WK_RETURN_IF_ERROR(CheckUnderstood(holder.Kept(), {"ChunkColumn"}));
  for (auto& each : holder.Get<ChunkColumn>()->sections) {
    const int32_t y = each.first;
    WK_RETURN_IF_ERROR(At(fmt::format("section {}", y),
                          CheckUnderstood(each.second.Kept(), {of_blocks ? "Block" : "Fluid"})));
    auto* blocks = each.second.Get<BlockSection>();
    auto* fluids = each.second.Get<FluidSection>();
    if (of_blocks ? blocks == nullptr : fluids == nullptr) continue;
    Palette<std::string>& palette = of_blocks ? blocks->blocks : fluids->fluids;
    // A copy is walked, since the changes rearrange the palette.
    WK_RETURN_IF_ERROR(ForEachCell(
        step, Palette<std::string>(palette), counts, [&](int cell, const std::string& name) {
          if (name.size() > kMaxNameBytes)
            return Invalid("the name {} is longer than the limit of {} bytes", name, kMaxNameBytes);
          if (step.op == Op::kReplaceBlock)
            return SetBlock(schema, holder, BlockInColumn({}, y * kSectionCells + cell), name);
          if (step.op == Op::kReplaceFluid) {
            ChangeFluid(*fluids, blocks, cell,
                        {name, name == kEmpty ? uint8_t{0}
                                              : step.level.value_or(fluids->levels.Get(cell))});
          } else {
            palette.Set(cell, name);
          }
          return absl::OkStatus();
        }));
  }
  column = holder.Encode();
  return absl::OkStatus();
}

}  // namespace worldkeep
