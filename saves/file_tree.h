// A folder or an archive, read through one interface. A path is relative to the root, and is
// empty or has its steps joined by slashes. For one thread at a time.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "util/files.h"
#include "util/wall_time.h"

namespace worldkeep::saves {

class FileTree {
 public:
  enum class Kind { kFile, kFolder, kOther };
  using Entries = std::map<std::string, Kind>;

  // `root` is a folder, a ZIP file or a tar file.
  static absl::StatusOr<std::unique_ptr<FileTree>> Open(const std::filesystem::path& root);

  virtual ~FileTree() = default;

  const std::filesystem::path& root() const { return root_; }

  // A link counts as what it leads to.
  virtual absl::StatusOr<Entries> List(const std::string& folder) const = 0;

  // Says that only files in this folder will be opened, so that an archive unpacks no others. Only
  // one whose name contains `large` may be larger than a resource can be, up to `most` bytes.
  virtual void Narrow(const std::string& /*folder*/, const std::string& /*large*/,
                      uint64_t /*most*/) {}

  // Where the file is on disk, which for an archive is a copy. Fails on one of more than
  // `max_bytes`.
  virtual absl::StatusOr<std::filesystem::path> PathOf(const std::string& path,
                                                       uint64_t max_bytes) const = 0;
  absl::StatusOr<File> OpenFile(const std::string& path, uint64_t max_bytes) const;

  // Zero if that cannot be told.
  virtual WallTime Modified(const std::string& path) const = 0;

  // Whether `path` is a link to a folder around `save` or around itself, or to a file that lies
  // directly in a folder around `save`, as a server's settings and credentials do.
  virtual bool LeadsOutward(const std::string& path, const std::string& save) const = 0;

 protected:
  explicit FileTree(std::filesystem::path root) : root_(std::move(root)) {}

 private:
  std::filesystem::path root_;
};

bool Has(const FileTree::Entries& entries, const std::string& name, FileTree::Kind kind);

// Whether it is a backup repository or a data directory.
bool IsWorldkeeps(const FileTree::Entries& entries);

// Empty unless the name is that of an archive.
std::string WithoutArchiveSuffix(const std::string& name);

// The archives in a folder and in its `archive/`, as a game keeps its backups.
std::vector<std::filesystem::path> ArchivesIn(const std::filesystem::path& folder);

absl::StatusOr<std::unique_ptr<FileTree>> OpenArchive(const std::filesystem::path& path);

absl::Status CheckFileSize(uint64_t size, uint64_t max_bytes);

std::string JoinPath(const std::string& folder, const std::string& name);

}  // namespace worldkeep::saves
