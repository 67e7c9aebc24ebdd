// Writes a universe as a Hytale save. docs/hytale.md has the rules.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "records/record_reader.h"

namespace worldkeep::hytale {

struct ExportOptions {
  std::optional<std::string> world;  // the only world to write
  std::optional<std::string> as;     // the name to give it
  // Whose players to write. If none: the group that `world` came with, or the only one, or the
  // default.
  std::optional<std::string> group;
  std::function<void(uint64_t done, uint64_t total)> progress;
};

struct ExportReport {
  std::vector<std::string> worlds;
  std::string group;
  uint64_t columns = 0;
  uint64_t players = 0;
  uint64_t resources = 0;

  std::vector<std::string> notes;
  std::vector<std::string> left_out;  // each with its place and cause
  Revision revision;
};

// `folder`, which must be missing or empty, becomes the universe folder. What is damaged, or does
// not fit in a save, is left out and listed. After a failure nothing is left.
absl::StatusOr<ExportReport> Export(RecordReader& store, const std::filesystem::path& folder,
                                    const ExportOptions& options);

}  // namespace worldkeep::hytale
