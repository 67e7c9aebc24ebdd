#include "saves/staged_folder.h"

#include <algorithm>
#include <vector>

#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::saves {

namespace fs = std::filesystem;

StagedFolder::StagedFolder(const fs::path& target, bool created)
    : target_(target), staging_(target / kUnfinishedExport), created_(created) {}

absl::StatusOr<std::unique_ptr<StagedFolder>> StagedFolder::Create(const fs::path& target) {
  std::error_code error;
  const bool created = !fs::exists(target, error);
  WK_RETURN_IF_ERROR(MakeFolders(target));
  const bool empty = fs::is_empty(target, error);
  WK_RETURN_IF_ERROR(FileError("read", target, error));
  if (fs::exists(target / kUnfinishedExport, error)) {
    return FailedPrecondition(
        "{} is from an export that was cut short or still runs; delete it and try again",
        (target / kUnfinishedExport).string());
  }
  if (!empty)
    return FailedPrecondition("{} is not empty; export to a new or empty folder", target.string());
  return std::unique_ptr<StagedFolder>(new StagedFolder(target, created));
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  if (created_) fs::remove(target_, ignored);  // only if it is empty
}

absl::StatusOr<fs::path> StagedFolder::PathFor(const fs::path& relative) const {
  fs::path path = staging_ / relative;
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  WK_RETURN_IF_ERROR(FileError("create", path.parent_path(), error));
  return path;
}

absl::Status StagedFolder::Publish(const std::string& last) {
  std::error_code error;
  std::vector<fs::path> names;
  for (fs::recursive_directory_iterator at(staging_, error), end; at != end; at.increment(error)) {
    if (at->is_directory(error)) WK_RETURN_IF_ERROR(SyncFolder(at->path()));
    if (at.depth() == 0) names.push_back(at->path().filename());
  }
  WK_RETURN_IF_ERROR(FileError("read", staging_, error));
  std::ranges::partition(names, [&](const fs::path& name) { return name != last; });
  for (const fs::path& name : names) {
    if (name == last) WK_RETURN_IF_ERROR(SyncFolder(target_));
    fs::rename(staging_ / name, target_ / name, error);
    WK_RETURN_IF_ERROR(FileError("create", target_ / name, error));
  }
  fs::remove(staging_, error);
  return SyncFolder(target_);
}

}  // namespace worldkeep::saves
