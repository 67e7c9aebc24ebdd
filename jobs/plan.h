// A migration's steps. docs/migration.md has the format.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "worldkeep/codecs/document.h"

namespace worldkeep {

struct PlanStep {
  enum class Op : uint8_t {
    kRenameBlock,
    kReplaceBlock,
    kRenameFluid,
    kReplaceFluid,
    kRenameComponent,
    kDropComponent,
    kSetVersion,
    kRenameField,
    kDefaultField,
    kDropField,
    kReplaceValue,
    kRemoveMod
  };

  Op op = Op::kRenameBlock;
  std::string label{};  // "step 2, rename_block"
  Value from{};
  Value to{};  // also a field's default
  std::string matching{};
  std::string component{};
  std::optional<int32_t> version{};  // only components of this one
  std::vector<std::string> field{};
  std::string key{};
  std::optional<uint8_t> level{};

  bool is_of_cells() const { return op <= Op::kReplaceFluid; }
};

// A failure names the line.
absl::StatusOr<std::vector<PlanStep>> ParsePlan(std::string_view text);

}  // namespace worldkeep
