// A ZIP or tar file as a FileTree.
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <algorithm>
#include <clocale>
#include <optional>

#include "absl/functional/function_ref.h"
#include "records/records.h"
#include "saves/file_tree.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::saves {
namespace {

std::string CauseOf(archive* reader) {
  const char* cause = archive_error_string(reader);
  return cause == nullptr ? "it ends early" : cause;
}

absl::Status ForEachEntry(const std::filesystem::path& path,
                          absl::FunctionRef<void(size_t index, archive*, archive_entry*)> visit) {
  // The library gives names in the thread's encoding.
  static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  // Only by its directory, which a ZIP that is cut short lacks.
  archive_read_support_format_zip_seekable(reader.get());
  archive_read_support_format_tar(reader.get());
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                             archive_read_support_filter_xz, archive_read_support_filter_bzip2})
    support(reader.get());
  const locale_t before = uselocale(kUtf8);
  int result = archive_read_open_filename(reader.get(), path.c_str(), size_t{1} << 16);
  for (size_t index = 0; result == ARCHIVE_OK || result == ARCHIVE_WARN; ++index) {
    archive_entry* entry = nullptr;
    result = archive_read_next_header(reader.get(), &entry);
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) visit(index, reader.get(), entry);
  }
  uselocale(before);
  if (result == ARCHIVE_EOF) return absl::OkStatus();
  return FailedPrecondition("{} is neither a folder nor a whole ZIP or tar archive: {}",
                            path.string(), CauseOf(reader.get()));
}

// The steps of a name, without those that lead nowhere.
std::vector<std::string> StepsOf(const char* raw) {
  std::string name = raw == nullptr ? "\xff" : raw;
  std::ranges::replace(name, '\\', '/');  // as some Windows tools write it
  std::vector<std::string> steps;
  for (const std::string_view step : Split(name, '/')) {
    if (!step.empty() && step != ".") steps.emplace_back(step);
  }
  return steps;
}

class Archive final : public FileTree {
 public:
  explicit Archive(std::filesystem::path path) : FileTree(std::move(path)) {}

  absl::Status Survey() {
    return ForEachEntry(
        root(), [this](size_t index, archive*, archive_entry* entry) { Add(index, entry); });
  }

  absl::StatusOr<Entries> List(const std::string& folder) const override {
    const auto found = folders_.find(folder);
    return found == folders_.end() ? Entries() : found->second;
  }

  void Narrow(const std::string& folder, const std::string& large, uint64_t most) override {
    prefix_ = folder.empty() ? "" : folder + '/';
    large_ = large;
    most_ = most;
    unpacked_.reset();
  }

  absl::StatusOr<std::filesystem::path> PathOf(const std::string& path,
                                               uint64_t max_bytes) const override {
    if (!files_.contains(path)) return NotFound("the archive has no file {}", Printable(path));
    const Member& member = files_.at(path);
    WK_RETURN_IF_ERROR(CheckFileSize(member.size, max_bytes));
    if (!unpacked_) unpacked_.emplace(Unpack());
    WK_RETURN_IF_ERROR(unpacked_->status());
    if (faults_.contains(member.index)) return faults_.at(member.index);
    return (*unpacked_)->path() / std::to_string(member.index);
  }

  WallTime Modified(const std::string& path) const override {
    return files_.contains(path) ? files_.at(path).modified : WallTime();
  }

  bool LeadsOutward(const std::string& /*path*/, const std::string& /*save*/) const override {
    return false;
  }

 private:
  struct Member {
    size_t index = 0;
    uint64_t size = 0;
    WallTime modified{};
  };

  void Add(size_t index, archive_entry* entry) {
    const std::vector<std::string> steps = StepsOf(archive_entry_pathname(entry));
    if (steps.empty() || steps.front() == "__MACOSX") return;
    Member member{index, static_cast<uint64_t>(archive_entry_size(entry)),
                  WallTime(std::chrono::seconds(archive_entry_mtime(entry)))};
    Kind kind = archive_entry_filetype(entry) == AE_IFDIR   ? Kind::kFolder
                : archive_entry_filetype(entry) == AE_IFREG ? Kind::kFile
                                                            : Kind::kOther;
    if (const char* linked = archive_entry_hardlink(entry)) {
      std::string original;
      for (const std::string& step : StepsOf(linked)) original = JoinPath(original, step);
      kind = files_.contains(original) ? Kind::kFile : Kind::kOther;
      if (kind == Kind::kFile) member = files_.at(original);
    }
    std::string path;
    for (const std::string& step : steps) {
      folders_[path][step] = &step == &steps.back() ? kind : Kind::kFolder;
      path = JoinPath(path, step);
    }
    if (kind == Kind::kFile) files_[path] = member;
  }

  // A tar file can only be read in order, and a region is read out of order. Each file is named by
  // its index.
  absl::StatusOr<TemporaryFolder> Unpack() const {
    std::map<size_t, uint64_t> wanted;
    for (const auto& [path, member] : files_) {
      const bool fits = member.size <= kMaxObjectBytes ||
                        (path.find(large_) != std::string::npos && member.size <= most_);
      if (path.starts_with(prefix_) && fits) wanted[member.index] = member.size;
    }
    WK_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
    WK_RETURN_IF_ERROR(ForEachEntry(root(), [&](size_t index, archive* reader, archive_entry*) {
      if (!wanted.contains(index)) return;
      absl::Status status = Copy(reader, wanted.at(index), folder.path() / std::to_string(index));
      if (!status.ok()) faults_[index] = std::move(status);
    }));
    return folder;
  }

  static absl::Status Copy(archive* reader, uint64_t stated, const std::filesystem::path& to) {
    WK_ASSIGN_OR_RETURN(File file, File::Open(to, O_WRONLY | O_CREAT | O_EXCL));
    std::string buffer(size_t{1} << 16, '\0');
    for (uint64_t size = 0;;) {
      const la_ssize_t count = archive_read_data(reader, buffer.data(), buffer.size());
      if (count < 0) return DataLoss("in the archive: {}", CauseOf(reader));
      if (count == 0) return absl::OkStatus();
      if (size + count > stated)
        return DataLoss("in the archive: it is longer than the {} bytes that are stated", stated);
      WK_RETURN_IF_ERROR(file.Write(size, std::string_view(buffer).substr(0, count)));
      size += count;
    }
  }

  std::string prefix_;
  std::string large_;
  uint64_t most_ = 0;
  std::map<std::string, Entries> folders_;
  std::map<std::string, Member> files_;
  mutable std::optional<absl::StatusOr<TemporaryFolder>> unpacked_;
  mutable std::map<size_t, absl::Status> faults_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FileTree>> OpenArchive(const std::filesystem::path& path) {
  auto tree = std::make_unique<Archive>(path);
  WK_RETURN_IF_ERROR(tree->Survey());
  return tree;
}

}  // namespace worldkeep::saves
