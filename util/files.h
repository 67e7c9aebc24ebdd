// Files, with failures that name the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace worldkeep {

// RESOURCE_EXHAUSTED for a full disk, UNAVAILABLE for a transient fault, such as a lack of
// descriptors or of memory, and otherwise FAILED_PRECONDITION. OK if there is no error.
absl::Status FileError(std::string_view action, const std::filesystem::path& path,
                       std::error_code error);

// An open file or folder. Threads may share it for reading.
class File {
 public:
  // `flags` are those of open(2).
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);

  File(File&& other) noexcept
      : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File();

  absl::StatusOr<uint64_t> Size() const;
  // Returns fewer bytes only at the end of the file.
  absl::StatusOr<std::string> Read(uint64_t offset, size_t size) const;
  absl::Status Write(uint64_t offset, std::string_view bytes);
  absl::Status Truncate();
  absl::Status Sync();
  // Takes an exclusive lock until the file is closed. Returns false if it is held elsewhere.
  absl::StatusOr<bool> TryLock();
  // Waits for a shared lock, which it holds until the file is closed.
  absl::Status LockShared();
  // False once it has been removed, or another file has taken its name.
  bool HasName() const;

 private:
  File(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}
  absl::Status Check(std::string_view action, int64_t result) const;

  std::filesystem::path path_;
  int descriptor_;
};

// Fails if the file exists. The content is synced, and the folder is not.
absl::Status WriteNewFile(const std::filesystem::path& path, std::string_view content);
absl::Status SyncFolder(const std::filesystem::path& path);
// Creates the folder and any missing parents, durably.
absl::Status MakeFolders(const std::filesystem::path& path);
// Fails if `to` exists. The copy has the original's mode. It is synced once, at the end, and its
// folder is not.
absl::Status CopyFile(const std::filesystem::path& from, const std::filesystem::path& to);
// For a file that will not change again.
absl::Status LinkOrCopy(const std::filesystem::path& from, const std::filesystem::path& to);
// Sorted. A folder that is not there has none.
absl::StatusOr<std::vector<std::string>> FileNames(const std::filesystem::path& folder);

// Of the files in a folder and beneath it, as far as they can be seen.
uint64_t BytesUnder(const std::filesystem::path& folder);

// When run as root in another user's folder, makes that user the owner of root's files in it.
void GiveBackToOwner(const std::filesystem::path& folder);

// Ends the name of a file until it is completely written.
inline constexpr std::string_view kUnfinishedSuffix = ".unfinished";
// Atomic and durable, whether the file exists or not.
absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view content);

// A new folder in the system's temporary folder, removed with this object.
class TemporaryFolder {
 public:
  static absl::StatusOr<TemporaryFolder> Create();
  TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::filesystem::path path) : path_(std::move(path)) {}

  std::filesystem::path path_;
};

}  // namespace worldkeep
