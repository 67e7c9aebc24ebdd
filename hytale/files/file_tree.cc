#include "hytale/files/file_tree.h"

#include <fcntl.h>

#include <algorithm>

#include "util/errors.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;

bool Contains(const fs::path& outer, const fs::path& inner) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

class Folder final : public FileTree {
 public:
  explicit Folder(fs::path root) : root_(std::move(root)) {}

  absl::StatusOr<Entries> List(const std::string& folder) const override {
    Entries entries;
    std::error_code error;
    for (fs::directory_iterator at(root_ / folder, error), end; at != end; at.increment(error)) {
      std::error_code unreadable;
      Kind kind = at->is_regular_file(unreadable) ? Kind::kFile : Kind::kOther;
      if (at->is_directory(unreadable)) kind = Kind::kFolder;
      entries[at->path().filename()] = kind;
    }
    WK_RETURN_IF_ERROR(FileError("read", root_ / folder, error));
    return entries;
  }

  absl::StatusOr<File> OpenFile(const std::string& path, uint64_t max_bytes) const override {
    WK_ASSIGN_OR_RETURN(File file, File::Open(root_ / path, O_RDONLY));
    WK_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
    WK_RETURN_IF_ERROR(CheckFileSize(size, max_bytes));
    return file;
  }

  WallTime Modified(const std::string& path) const override {
    std::error_code error;
    const fs::file_time_type time = fs::last_write_time(root_ / path, error);
    return error ? WallTime()
                 : floor<std::chrono::microseconds>(std::chrono::file_clock::to_sys(time));
  }

  bool LeadsOutward(const std::string& path, const std::string& save) const override {
    std::error_code error;
    const fs::path link = root_ / path;
    if (!fs::is_symlink(link, error)) return false;
    const fs::path target = fs::canonical(link, error);
    const bool folder = fs::is_directory(target, error);
    if (folder && Contains(target, fs::canonical(link.parent_path(), error))) return true;
    // The save may itself be a link, so both the place of its name and its real place count.
    const fs::path reached = folder ? target : target.parent_path();
    const fs::path named = fs::absolute(root_ / save / "..", error).lexically_normal();
    return Contains(reached, fs::canonical(named, error)) ||
           Contains(reached, fs::canonical(root_ / save, error).parent_path());
  }

 private:
  fs::path root_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FileTree>> FileTree::Open(const fs::path& root) {
  std::error_code error;
  if (fs::is_directory(root, error)) return std::make_unique<Folder>(root);
  WK_RETURN_IF_ERROR(FileError("read", root, error));
  return OpenArchive(root);
}

absl::Status CheckFileSize(uint64_t size, uint64_t max_bytes) {
  if (size <= max_bytes) return absl::OkStatus();
  return Invalid("larger than the limit of {} MiB", max_bytes >> 20);
}

std::string JoinPath(const std::string& folder, const std::string& name) {
  return folder.empty() ? name : folder + '/' + name;
}

}  // namespace worldkeep::hytale
