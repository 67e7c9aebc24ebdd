#include "saves/file_tree.h"

#include <fcntl.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "util/errors.h"

namespace worldkeep::saves {
namespace {

namespace fs = std::filesystem;
using Kind = FileTree::Kind;

bool Contains(const fs::path& outer, const fs::path& inner) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

class Folder final : public FileTree {
 public:
  explicit Folder(fs::path root) : FileTree(std::move(root)) {}

  absl::StatusOr<Entries> List(const std::string& folder) const override {
    Entries entries;
    std::error_code error;
    for (fs::directory_iterator at(root() / folder, error), end; at != end; at.increment(error)) {
      std::error_code unreadable;
      Kind kind = at->is_regular_file(unreadable) ? Kind::kFile : Kind::kOther;
      if (at->is_directory(unreadable)) kind = Kind::kFolder;
      entries[at->path().filename()] = kind;
    }
    WK_RETURN_IF_ERROR(FileError("read", root() / folder, error));
    return entries;
  }

  absl::StatusOr<fs::path> PathOf(const std::string& path, uint64_t max_bytes) const override {
    std::error_code error;
    const uint64_t size = fs::file_size(root() / path, error);
    WK_RETURN_IF_ERROR(FileError("open", root() / path, error));
    WK_RETURN_IF_ERROR(CheckFileSize(size, max_bytes));
    return root() / path;
  }

  WallTime Modified(const std::string& path) const override {
    std::error_code error;
    const fs::file_time_type time = fs::last_write_time(root() / path, error);
    return error ? WallTime()
                 : floor<std::chrono::microseconds>(std::chrono::file_clock::to_sys(time));
  }

  bool LeadsOutward(const std::string& path, const std::string& save) const override {
    std::error_code error;
    const fs::path link = root() / path;
    if (!fs::is_symlink(link, error)) return false;
    const fs::path target = fs::canonical(link, error);
    const bool folder = fs::is_directory(target, error);
    if (folder && Contains(target, fs::canonical(link.parent_path(), error))) return true;
    // The save may itself be a link, so both the place of its name and its real place count.
    const fs::path reached = folder ? target : target.parent_path();
    const fs::path named = fs::absolute(root() / save / "..", error).lexically_normal();
    return Contains(reached, fs::canonical(named, error)) ||
           Contains(reached, fs::canonical(root() / save, error).parent_path());
  }
};

}  // namespace

absl::StatusOr<std::unique_ptr<FileTree>> FileTree::Open(const fs::path& root) {
  std::error_code error;
  if (fs::is_directory(root, error)) return std::make_unique<Folder>(root);
  WK_RETURN_IF_ERROR(FileError("read", root, error));
  return OpenArchive(root);
}

absl::StatusOr<File> FileTree::OpenFile(const std::string& path, uint64_t max_bytes) const {
  WK_ASSIGN_OR_RETURN(const fs::path on_disk, PathOf(path, max_bytes));
  return File::Open(on_disk, O_RDONLY);
}

bool Has(const FileTree::Entries& entries, const std::string& name, Kind kind) {
  const auto found = entries.find(name);
  return found != entries.end() && found->second == kind;
}

bool IsWorldkeeps(const FileTree::Entries& entries) {
  return (Has(entries, "packs", Kind::kFolder) && Has(entries, "backups", Kind::kFolder)) ||
         (Has(entries, "FORMAT", Kind::kFile) && Has(entries, "db", Kind::kFolder));
}

std::string WithoutArchiveSuffix(const std::string& name) {
  for (const std::string_view suffix :
       {".zip", ".tar", ".tgz", ".tar.gz", ".tar.zst", ".tar.xz", ".tar.bz2"}) {
    if (absl::AsciiStrToLower(name).ends_with(suffix))
      return name.substr(0, name.size() - suffix.size());
  }
  return "";
}

std::vector<fs::path> ArchivesIn(const fs::path& folder) {
  std::vector<fs::path> archives;
  for (const fs::path& place : {folder / "archive", folder}) {
    for (const std::string& name : FileNames(place).value_or(std::vector<std::string>())) {
      if (!WithoutArchiveSuffix(name).empty()) archives.push_back(place / name);
    }
  }
  return archives;
}

absl::Status CheckFileSize(uint64_t size, uint64_t max_bytes) {
  if (size <= max_bytes) return absl::OkStatus();
  return Invalid("larger than the limit of {} MiB", max_bytes >> 20);
}

std::string JoinPath(const std::string& folder, const std::string& name) {
  return folder.empty() ? name : folder + '/' + name;
}

}  // namespace worldkeep::saves
