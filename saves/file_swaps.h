// Replaces some files of a save, each atomically, and only once all the new ones are written.
#pragma once

#include <filesystem>
#include <set>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep::saves {

class FileSwaps {
 public:
  // The old files go to `keep_in`, each under its path from `base`.
  FileSwaps(std::filesystem::path base, std::filesystem::path keep_in)
      : base_(std::move(base)), keep_in_(std::move(keep_in)) {}
  // Removes what has not been swapped in.
  ~FileSwaps();

  // The new file gets the owner, the mode and the ACL of the old one, or goes by its folder, so
  // that the server can write to it. Fails if it cannot be given those.
  absl::Status Stage(const std::filesystem::path& path, std::string_view content, bool keep_old);
  void StageRemoval(const std::filesystem::path& path, bool keep_old);
  // For a file that is right already. A run that was cut short may have left it so without a sync.
  void Leave(const std::filesystem::path& path);
  absl::Status Swap();

 private:
  struct Staged {
    std::filesystem::path path;
    std::filesystem::path target;      // with links resolved
    std::filesystem::path unfinished;  // empty for a removal
    bool keep_old;
  };

  absl::Status Keep(const Staged& file) const;

  std::filesystem::path base_;
  std::filesystem::path keep_in_;
  std::vector<Staged> staged_;
  std::set<std::filesystem::path> folders_of_left_;
};

// Fails where the system cannot tell.
absl::StatusOr<bool> IsOpenElsewhere(const std::filesystem::path& path);

}  // namespace worldkeep::saves
