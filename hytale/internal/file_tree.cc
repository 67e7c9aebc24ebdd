#include "worldkeep/hytale/internal/file_tree.h"

#include <fcntl.h>
#include <zip.h>

#include <algorithm>

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;

absl::Status CheckSize(uint64_t size, uint64_t max_bytes) {
  if (size <= max_bytes) return absl::OkStatus();
  return Invalid("larger than the limit of {} MiB", max_bytes >> 20);
}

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
    WK_RETURN_IF_ERROR(CheckSize(size, max_bytes));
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

class Archive final : public FileTree {
 public:
  explicit Archive(zip_t* zip) : zip_(zip, zip_discard) {
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); ++i) {
      const char* raw = zip_get_name(zip, i, ZIP_FL_ENC_GUESS);
      std::string name = raw == nullptr ? "" : raw;
      std::ranges::replace(name, '\\', '/');  // as some Windows tools write it
      if (!name.starts_with("__MACOSX/")) AddEntry(name, i);
    }
  }

  absl::StatusOr<Entries> List(const std::string& folder) const override {
    const auto found = folders_.find(folder);
    return found == folders_.end() ? Entries() : found->second;
  }

  // Copies the entry to a temporary file, since a region is read out of order.
  absl::StatusOr<File> OpenFile(const std::string& path, uint64_t max_bytes) const override {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
        zip_fopen_index(zip_.get(), files_.at(path), 0), zip_fclose);
    if (entry == nullptr) return Damaged("in the archive: {}", zip_strerror(zip_.get()));
    zip_stat_t stated{};
    if (zip_stat_index(zip_.get(), files_.at(path), 0, &stated) == 0)
      WK_RETURN_IF_ERROR(CheckSize(stated.size, max_bytes));
    WK_ASSIGN_OR_RETURN(File file, File::Temporary());
    std::string buffer(1 << 16, '\0');
    for (uint64_t size = 0;;) {
      const zip_int64_t count = zip_fread(entry.get(), buffer.data(), buffer.size());
      if (count < 0) return Damaged("in the archive: {}", zip_file_strerror(entry.get()));
      if (count == 0) return file;
      if (size + count > stated.size)
        return Damaged("in the archive: it is longer than the {} bytes that are stated",
                       stated.size);
      WK_RETURN_IF_ERROR(file.Write(size, std::string_view(buffer).substr(0, count)));
      size += count;
    }
  }

  // An archive has local times, without their zone.
  WallTime Modified(const std::string& path) const override {
    zip_stat_t entry{};
    if (!files_.contains(path) || zip_stat_index(zip_.get(), files_.at(path), 0, &entry) != 0)
      return {};
    return WallTime(std::chrono::seconds(entry.mtime));
  }

  bool LeadsOutward(const std::string& /*path*/, const std::string& /*save*/) const override {
    return false;
  }

 private:
  void AddEntry(std::string_view name, zip_uint64_t index) {
    const std::vector<std::string_view> steps = Split(name, '/');
    std::string path;
    for (const std::string_view& step : steps) {
      if (step.empty() || step == ".") continue;
      const bool file = &step == &steps.back();
      folders_[path][std::string(step)] = file ? Kind::kFile : Kind::kFolder;
      path = JoinPath(path, std::string(step));
      if (file) files_[path] = index;
    }
  }

  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_;
  std::map<std::string, Entries> folders_;
  std::map<std::string, zip_uint64_t> files_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FileTree>> FileTree::Open(const fs::path& root) {
  std::error_code error;
  if (fs::is_directory(root, error)) return std::make_unique<Folder>(root);
  WK_RETURN_IF_ERROR(FileError("read", root, error));
  int code = 0;
  if (zip_t* zip = zip_open(root.c_str(), ZIP_RDONLY, &code)) return std::make_unique<Archive>(zip);
  zip_error_t cause;
  zip_error_init_with_code(&cause, code);
  absl::Status status = Refused("{} is neither a folder nor a whole ZIP backup: {}", root.string(),
                                zip_error_strerror(&cause));
  zip_error_fini(&cause);
  return status;
}

std::string JoinPath(const std::string& folder, const std::string& name) {
  return folder.empty() ? name : folder + '/' + name;
}

}  // namespace worldkeep::hytale
