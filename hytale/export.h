// Writes a universe as a Hytale save. docs/hytale.md has the rules.
#pragma once

#include <filesystem>

#include "saves/export.h"

namespace worldkeep::hytale {

// `folder`, which must be missing or empty, becomes the universe folder. What is damaged, or does
// not fit in a save, is left out and listed. After a failure nothing is left.
absl::StatusOr<saves::ExportReport> Export(RecordReader& store, const std::filesystem::path& folder,
                                           const saves::ExportOptions& options);

}  // namespace worldkeep::hytale
