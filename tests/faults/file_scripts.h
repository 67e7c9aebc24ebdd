// Scripts that write what lies outside a data directory.
#pragma once

#include "tests/faults/trial.h"

namespace worldkeep {

// An export, and then an `export --into` of it.
std::unique_ptr<Script> NewExportScript(const std::filesystem::path& folder);
// Three backups, and a prune that keeps the last.
std::unique_ptr<Script> NewBackupScript(const std::filesystem::path& folder);

}  // namespace worldkeep
