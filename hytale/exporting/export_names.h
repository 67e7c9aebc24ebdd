// The paths that an export has taken. A resource can have any name, and a save has room for one
// file or one folder of each. For one thread at a time.
#pragma once

#include <filesystem>
#include <set>

#include "absl/status/status.h"

namespace worldkeep::hytale {

class ExportNames {
 public:
  // Both take a path within the export. The second fails if it is taken, or would be a region's.
  void AddFolder(const std::filesystem::path& folder);
  absl::Status AddFile(const std::filesystem::path& file);

 private:
  std::set<std::filesystem::path> folders_;
  std::set<std::filesystem::path> files_;
};

}  // namespace worldkeep::hytale
