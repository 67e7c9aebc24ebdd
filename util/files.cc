#include "util/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>

#include "util/errors.h"

namespace worldkeep {
namespace {

std::error_code LastError() { return {errno, std::generic_category()}; }

}  // namespace

absl::Status FileError(std::string_view action, const std::filesystem::path& path,
                       std::error_code error) {
  if (!error) return absl::OkStatus();
  const bool full = error.value() == ENOSPC || error.value() == EDQUOT;
  constexpr std::array kTransient = {EMFILE, ENFILE, ENOMEM,    ENOBUFS, ENOLCK,
                                     EAGAIN, EINTR,  ETIMEDOUT, ESTALE};
  const bool transient = std::ranges::count(kTransient, error.value()) > 0;
  const ErrorKind kind = full ? Exhausted : transient ? Unavailable : FailedPrecondition;
  return kind("cannot {} {}: {}", action, path.string(), error.message());
}

absl::StatusOr<File> File::Open(const std::filesystem::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return FileError("open", path, LastError());
  return File(path, descriptor);
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Check(std::string_view action, int64_t result) const {
  return result < 0 ? FileError(action, path_, LastError()) : absl::OkStatus();
}

absl::StatusOr<uint64_t> File::Size() const {
  struct stat info {};
  WK_RETURN_IF_ERROR(Check("read", fstat(descriptor_, &info)));
  return info.st_size;
}

absl::StatusOr<std::string> File::Read(uint64_t offset, size_t size) const {
  WK_ASSIGN_OR_RETURN(const uint64_t end, Size());
  std::string bytes(std::min(size, end - std::min(end, offset)), '\0');
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    WK_RETURN_IF_ERROR(Check("read", count));
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

// NOLINTBEGIN(readability-make-member-function-const): these change the file.

absl::Status File::Write(uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    WK_RETURN_IF_ERROR(Check("write", count));
    bytes.remove_prefix(count);
    offset += count;
  }
  return absl::OkStatus();
}

absl::Status File::Truncate() { return Check("write", ftruncate(descriptor_, 0)); }

absl::Status File::Sync() {
  const int result = fsync(descriptor_);
  // Some file systems cannot sync a folder.
  return result < 0 && errno == EINVAL ? absl::OkStatus() : Check("sync", result);
}

absl::StatusOr<bool> File::TryLock() {
  const int result = flock(descriptor_, LOCK_EX | LOCK_NB);
  if (result < 0 && errno == EWOULDBLOCK) return false;
  WK_RETURN_IF_ERROR(Check("lock", result));
  return true;
}

absl::Status File::LockShared() { return Check("lock", flock(descriptor_, LOCK_SH)); }

// NOLINTEND(readability-make-member-function-const)

bool File::HasName() const {
  struct stat own {};
  struct stat named {};
  return fstat(descriptor_, &own) == 0 && stat(path_.c_str(), &named) == 0 &&
         own.st_ino == named.st_ino;
}

absl::Status WriteNewFile(const std::filesystem::path& path, std::string_view content) {
  WK_ASSIGN_OR_RETURN(File file, File::Open(path, O_WRONLY | O_CREAT | O_EXCL));
  // Synced in small steps, so that a service on the same disk never waits long behind it.
  constexpr size_t kPiece = size_t{256} << 10;
  for (size_t at = 0; at < content.size(); at += kPiece) {
    if (at > 0) WK_RETURN_IF_ERROR(file.Sync());
    WK_RETURN_IF_ERROR(file.Write(at, content.substr(at, kPiece)));
  }
  return file.Sync();
}

absl::Status SyncFolder(const std::filesystem::path& path) {
  WK_ASSIGN_OR_RETURN(File folder, File::Open(path, O_RDONLY | O_DIRECTORY));
  return folder.Sync();
}

absl::Status MakeFolders(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  WK_RETURN_IF_ERROR(FileError("create", path, error));
  // Sync parents even if nothing was created: an earlier program may have died before syncing.
  for (std::filesystem::path at = std::filesystem::canonical(path, error);
       at.has_relative_path();) {
    at = at.parent_path();
    // No folder can have been created in one that is not writable.
    if (access(at.c_str(), R_OK | W_OK) != 0) break;
    absl::StatusOr<File> folder = File::Open(at, O_RDONLY | O_DIRECTORY);
    if (IsTransient(folder.status())) return folder.status();
    if (folder.ok()) WK_RETURN_IF_ERROR(folder->Sync());
  }
  return FileError("find", path, error);
}

// std::filesystem::copy_file does not sync, and may report a full disk as an I/O error.
absl::Status CopyFile(const std::filesystem::path& from, const std::filesystem::path& to) {
  constexpr size_t kPiece = size_t{1} << 20;
  WK_ASSIGN_OR_RETURN(const File original, File::Open(from, O_RDONLY));
  WK_ASSIGN_OR_RETURN(File copy, File::Open(to, O_WRONLY | O_CREAT | O_EXCL));
  std::error_code ignored;  // some file systems have no modes
  std::filesystem::permissions(to, std::filesystem::status(from, ignored).permissions(), ignored);
  for (uint64_t at = 0;; at += kPiece) {
    WK_ASSIGN_OR_RETURN(const std::string piece, original.Read(at, kPiece));
    WK_RETURN_IF_ERROR(copy.Write(at, piece));
    if (piece.size() < kPiece) return copy.Sync();
  }
}

absl::Status LinkOrCopy(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::create_hard_link(from, to, error);
  return error ? CopyFile(from, to) : absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> FileNames(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; at != end; at.increment(error))
    names.push_back(at->path().filename());
  if (error != std::errc::no_such_file_or_directory)
    WK_RETURN_IF_ERROR(FileError("read", folder, error));
  std::ranges::sort(names);
  return names;
}

absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path unfinished = path.string().append(kUnfinishedSuffix);
  std::error_code error;
  std::filesystem::remove(unfinished, error);
  absl::Status status = WriteNewFile(unfinished, content);
  if (status.ok()) {
    std::filesystem::rename(unfinished, path, error);
    status = FileError("replace", path, error);
  }
  if (status.ok()) return SyncFolder(std::filesystem::absolute(path, error).parent_path());
  std::filesystem::remove(unfinished, error);
  return status;
}

absl::StatusOr<TemporaryFolder> TemporaryFolder::Create() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "worldkeep-XXXXXX";
  WK_RETURN_IF_ERROR(FileError("use", "TMPDIR", error));
  if (mkdtemp(path.data()) == nullptr) return FileError("create", path, LastError());
  return TemporaryFolder(path);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

void GiveBackToOwner(const std::filesystem::path& folder) {
  struct stat owner {};
  if (geteuid() != 0 || stat(folder.c_str(), &owner) != 0 || owner.st_uid == 0) return;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator at(folder, error), end; at != end;
       at.increment(error)) {
    struct stat file {};
    const char* path = at->path().c_str();
    if (lstat(path, &file) == 0 && file.st_uid == 0 && at->path().filename() != "lost+found")
      std::ignore = lchown(path, owner.st_uid, owner.st_gid);
  }
}

uint64_t BytesUnder(const std::filesystem::path& folder) {
  uint64_t bytes = 0;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator each(folder, error), end; each != end;
       each.increment(error)) {
    const uint64_t size = each->file_size(error);
    bytes += error ? 0 : size;
  }
  return bytes;
}

}  // namespace worldkeep
