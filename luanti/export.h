// Writes one world as a folder that Luanti opens. docs/luanti.md has the rules.
#pragma once

#include <filesystem>

#include "saves/export.h"

namespace worldkeep::luanti {

// `folder` must be missing or empty. What is damaged is left out and listed, but it fails rather
// than leave out accounts. After a failure nothing is left.
absl::StatusOr<saves::ExportReport> Export(RecordReader& store, const std::filesystem::path& folder,
                                           const saves::ExportOptions& options);

}  // namespace worldkeep::luanti
