// A folder that holds a universe, locked against other processes for as long as this lives.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "storage/maintenance/salvage.h"
#include "storage/universe.h"
#include "util/files.h"

namespace worldkeep {

// While it lives no other process has the folder. When root has used it, all files go back to
// the folder's owner.
class DirectoryLock {
 public:
  static absl::StatusOr<DirectoryLock> Take(const std::filesystem::path& path);
  DirectoryLock(DirectoryLock&& other) noexcept
      : path_(std::exchange(other.path_, {})), file_(std::move(other.file_)) {}
  ~DirectoryLock();

  const std::filesystem::path& path() const { return path_; }
  File& file() { return file_; }

 private:
  DirectoryLock(std::filesystem::path path, File file)
      : path_(std::move(path)), file_(std::move(file)) {}

  std::filesystem::path path_;
  File file_;
};

class DataDirectory {
 public:
  // With `create`, a folder that is missing or empty becomes an empty universe. A folder of a later
  // format is UNIMPLEMENTED, and nothing in it is touched.
  static absl::StatusOr<std::shared_ptr<DataDirectory>> Open(const std::filesystem::path& path,
                                                             bool create, size_t cache_bytes,
                                                             UniverseOptions options = {});

  // These two lock the folder, and hand over its bare engine. The second makes a new one, which
  // holds a universe only once `fill` has succeeded.
  using UseEngine = absl::FunctionRef<absl::Status(Engine&)>;
  static absl::Status WithEngine(const std::filesystem::path& path, size_t cache_bytes,
                                 UseEngine use);
  static absl::Status CreateWith(const std::filesystem::path& path, size_t cache_bytes,
                                 UseEngine fill);

  // Whether the folder holds a universe.
  static bool Exists(const std::filesystem::path& path);

  // For a folder that Open refuses with DATA_LOSS.
  static absl::StatusOr<SalvageReport> Salvage(const std::filesystem::path& path, bool dry_run);

  // Tells those who find the folder in use where it is served, or the URL of the console that has
  // it. Only its owner can read `access`.
  void Announce(std::string_view address, std::string_view access = {});
  // The `access` of the service that has the folder. Empty if there is none, or it is not ours to
  // read.
  static std::string AccessTo(const std::filesystem::path& path);

  Universe& universe() { return *universe_; }

 private:
  DataDirectory(DirectoryLock lock, std::unique_ptr<Universe> universe)
      : lock_(std::move(lock)), universe_(std::move(universe)) {}

  DirectoryLock lock_;
  std::unique_ptr<Universe> universe_;
};

}  // namespace worldkeep
