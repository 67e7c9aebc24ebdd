#include "saves/file_swaps.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>

#include "util/errors.h"
#include "util/files.h"

namespace worldkeep::saves {

namespace fs = std::filesystem;

namespace {

absl::Status LastFileError(std::string_view action, const fs::path& path) {
  return FileError(action, path, {errno, std::generic_category()});
}

// `model` is the old file, or the folder of a new one.
absl::Status TakeRights(const fs::path& path, const fs::path& model) {
  constexpr const char* kAcl = "system.posix_acl_access";
  struct stat like {};
  struct stat own {};
  if (stat(model.c_str(), &like) != 0 || stat(path.c_str(), &own) != 0)
    return LastFileError("read", model);
  if ((own.st_uid != like.st_uid || own.st_gid != like.st_gid) &&
      chown(path.c_str(), like.st_uid, like.st_gid) != 0) {
    return FailedPrecondition(
        "{} belongs to user {} and group {}, and this user cannot give them a file, which the "
        "server could then not write; run this as that user, or as root. Nothing was changed",
        model.string(), like.st_uid, like.st_gid);
  }
  const bool same_kind = S_ISDIR(own.st_mode) == S_ISDIR(like.st_mode);
  chmod(path.c_str(),
        like.st_mode & (same_kind ? ALLPERMS : DEFFILEMODE));  // some file systems have no modes
  std::string acl(XATTR_SIZE_MAX, '\0');
  const ssize_t size = getxattr(model.c_str(), kAcl, acl.data(), acl.size());
  if (size > 0 && setxattr(path.c_str(), kAcl, acl.data(), size, 0) != 0)
    return LastFileError("give its ACL to", path);
  return absl::OkStatus();
}

// Each new one is like the folder that it is in. With `strict`, it is an error if it cannot be.
absl::Status MakeFoldersLike(const fs::path& path, bool strict) {
  std::error_code error;
  const fs::path folder = fs::absolute(path, error);
  if (fs::exists(folder, error)) return absl::OkStatus();
  WK_RETURN_IF_ERROR(MakeFoldersLike(folder.parent_path(), strict));
  WK_RETURN_IF_ERROR(MakeFolders(folder));
  absl::Status given = TakeRights(folder, folder.parent_path());
  if (given.ok() || !strict) return absl::OkStatus();
  fs::remove(folder, error);
  return given;
}

}  // namespace

absl::StatusOr<bool> IsOpenElsewhere(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return LastFileError("open", path);
  // Linux grants this lease only to a file's sole opener. Breaking it must not kill this process.
  fcntl(descriptor, F_SETSIG, SIGURG);
  const int failure = fcntl(descriptor, F_SETLEASE, F_WRLCK) == 0 ? 0 : errno;
  close(descriptor);
  if (failure == 0 || failure == EAGAIN) return failure == EAGAIN;
  return FailedPrecondition(
      "{}", failure == EACCES ? "only its owner and root can ask" : "its file system does not say");
}

FileSwaps::~FileSwaps() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove(file.unfinished, ignored);
}

absl::Status FileSwaps::Stage(const fs::path& path, std::string_view content, bool keep_old) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  WK_RETURN_IF_ERROR(FileError("find", path, error));
  const fs::path folder = target.parent_path();
  WK_RETURN_IF_ERROR(MakeFoldersLike(folder, true));
  const fs::path& unfinished =
      staged_
          .emplace_back(Staged{path, target, target.string().append(kUnfinishedSuffix), keep_old})
          .unfinished;
  fs::remove(unfinished, error);
  WK_RETURN_IF_ERROR(WriteNewFile(unfinished, content));
  return TakeRights(unfinished, fs::exists(target, error) ? target : folder);
}

void FileSwaps::StageRemoval(const fs::path& path, bool keep_old) {
  staged_.push_back({path, path, {}, keep_old});
}

void FileSwaps::Leave(const fs::path& path) {
  std::error_code absent;
  const fs::path target = fs::canonical(path, absent);
  if (!absent) folders_of_left_.insert(target.parent_path());
}

absl::Status FileSwaps::Keep(const Staged& file) const {
  std::error_code error;
  if (!file.keep_old || !fs::exists(file.target, error))
    return FileError("read", file.target, error);
  const fs::path kept = keep_in_ / file.path.lexically_relative(base_);
  WK_RETURN_IF_ERROR(MakeFoldersLike(kept.parent_path(), false));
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
    if (file.unfinished.empty()) {
      fs::remove(file.target, error);
    } else {
      fs::rename(file.unfinished, file.target, error);
    }
    WK_RETURN_IF_ERROR(FileError("replace", file.target, error));
    WK_RETURN_IF_ERROR(SyncFolder(file.target.parent_path()));
  }
  return absl::OkStatus();
}

}  // namespace worldkeep::saves
