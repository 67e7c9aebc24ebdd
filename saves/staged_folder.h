// A new folder whose content appears only once all of it is written and synced, so that an export
// that fails or is killed never looks like a save.
#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"

namespace worldkeep::saves {

// The folder inside the target that holds the content until then.
inline constexpr const char* kUnfinishedExport = "unfinished-export";

class StagedFolder {
 public:
  // `target` must be missing or empty.
  static absl::StatusOr<std::unique_ptr<StagedFolder>> Create(const std::filesystem::path& target);
  // Removes what was not published.
  ~StagedFolder();

  // Where to write the file that will be `relative`. Makes the folders above it.
  absl::StatusOr<std::filesystem::path> PathFor(const std::filesystem::path& relative) const;

  // `last` is the file or folder that makes it a save.
  absl::Status Publish(const std::string& last);

 private:
  StagedFolder(const std::filesystem::path& target, bool created);

  std::filesystem::path target_;
  std::filesystem::path staging_;  // inside the target, which may be a mount point
  bool created_;
};

}  // namespace worldkeep::saves
