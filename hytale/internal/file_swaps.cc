#include "worldkeep/hytale/internal/file_swaps.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

#include "worldkeep/chunks/internal/files.h"
#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep::hytale {

namespace fs = std::filesystem;

bool IsOpenElsewhere(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  // Linux grants this lease only to a file's sole opener. Its break must not signal our end.
  fcntl(descriptor, F_SETSIG, SIGURG);
  const bool in_use = fcntl(descriptor, F_SETLEASE, F_WRLCK) != 0 && errno == EAGAIN;
  close(descriptor);
  return in_use;
}

FileSwaps::~FileSwaps() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove(file.unfinished, ignored);
}

absl::Status FileSwaps::Stage(const fs::path& path, std::string_view content) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  WK_RETURN_IF_ERROR(FileError("find", path, error));
  const fs::path folder = target.parent_path();
  struct stat like {};
  const bool exists = stat(target.c_str(), &like) == 0;
  if (!exists && stat(folder.c_str(), &like) != 0) {
    WK_RETURN_IF_ERROR(MakeFolders(folder));
    if (stat(folder.parent_path().c_str(), &like) == 0)
      std::ignore = chown(folder.c_str(), like.st_uid, like.st_gid);
  }
  const fs::path& unfinished =
      staged_.emplace_back(Staged{path, target, target.string().append(kUnfinishedSuffix)})
          .unfinished;
  fs::remove(unfinished, error);
  WK_RETURN_IF_ERROR(WriteNewFile(unfinished, content));
  // Only root may give a file away, and only root's would lock the server out.
  std::ignore = chown(unfinished.c_str(), like.st_uid, like.st_gid);
  if (exists) chmod(unfinished.c_str(), like.st_mode);
  return absl::OkStatus();
}

void FileSwaps::Leave(const fs::path& path) {
  std::error_code absent;
  const fs::path target = fs::canonical(path, absent);
  if (!absent) folders_of_left_.insert(target.parent_path());
}

absl::Status FileSwaps::Keep(const Staged& file) const {
  std::error_code error;
  if (!fs::exists(file.target, error)) return FileError("read", file.target, error);
  const fs::path kept = keep_in_ / file.path.lexically_relative(base_);
  WK_RETURN_IF_ERROR(MakeFolders(kept.parent_path()));
  // A copy and not a link: if this is cut short, the server goes on writing to the old file.
  WK_RETURN_IF_ERROR(CopyFile(file.target, kept));
  return SyncFolder(kept.parent_path());
}

absl::Status FileSwaps::Swap() {
  for (const fs::path& folder : folders_of_left_) WK_RETURN_IF_ERROR(SyncFolder(folder));
  for (const Staged& file : staged_)
    WK_RETURN_IF_ERROR(
        At("nothing was changed, since the old files cannot be kept (see --keep-in)", Keep(file)));
  for (const Staged& file : staged_) {
    std::error_code error;
    fs::rename(file.unfinished, file.target, error);
    WK_RETURN_IF_ERROR(FileError("replace", file.target, error));
    WK_RETURN_IF_ERROR(SyncFolder(file.target.parent_path()));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::hytale
