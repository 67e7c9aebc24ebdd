// Writes an area or a player into the save of a server that is stopped. docs/stock-server.md has
// the rules.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "worldkeep/chunks/internal/history/scope.h"

namespace worldkeep::hytale {

struct PatchOptions {
  Scope scope;                           // an area, a player, or both
  std::optional<std::string> as{};       // the world's name in the save
  std::optional<std::string> keep_in{};  // default: a new folder beside the universe
  bool dry_run = false;
  WallTime imported{};  // the date of the newest restore point
};

struct PatchReport {
  uint64_t columns = 0;  // written
  uint64_t removed = 0;
  uint64_t unchanged = 0;
  uint64_t players = 0;
  std::vector<std::string> files{};
  std::string kept_in{};  // empty if no file was replaced
  std::vector<std::string> remarks{};
  std::vector<std::string> left_out{};
};

// `now` is the save as it was last imported, and tells which entities have crossed the area's
// border since `then`.
absl::StatusOr<PatchReport> Patch(RecordReader& then, RecordReader& now,
                                  const std::filesystem::path& path, const PatchOptions& options);

}  // namespace worldkeep::hytale
