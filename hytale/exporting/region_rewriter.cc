#include "hytale/exporting/region_rewriter.h"

#include <fcntl.h>

#include "hytale/region_file.h"
#include "util/errors.h"

namespace worldkeep::hytale {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{2} << 30;

// Empty if there is none.
absl::StatusOr<std::string> ReadIfThere(const fs::path& path) {
  std::error_code error;
  if (!fs::exists(path, error) && !error) return "";
  WK_ASSIGN_OR_RETURN(const File file, File::Open(path, O_RDONLY));
  WK_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  if (size > kLargestFile)
    return Invalid("{} is larger than the limit of {} GiB", path.string(), kLargestFile >> 30);
  return file.Read(0, size);
}

class RegionRewriter final : public saves::ColumnWriter {
 public:
  RegionRewriter(fs::path chunks, saves::Replacements& files)
      : chunks_(std::move(chunks)), files_(files) {}

  fs::path PathOf(RegionPos region) const override { return chunks_ / RegionFileName(region); }

  absl::StatusOr<const saves::Region*> Open(RegionPos region, bool whole) override {
    path_ = PathOf(region);
    WK_ASSIGN_OR_RETURN(old_, ReadIfThere(path_));
    exists_ = !old_.empty();
    const RegionReader::Source source = [this](uint64_t offset, size_t size) {
      return old_.substr(std::min(offset, old_.size()), size);
    };
    ruined_ = exists_ && whole && absl::IsDataLoss(RegionReader::Open(source).status());
    if (!exists_ || ruined_) old_ = RegionWriter::EmptyFile();
    reader_ = RegionReader::Open(source);
    WK_RETURN_IF_ERROR(reader_.status());
    return &*reader_;
  }

  absl::Status Put(int slot, const std::optional<std::string>& column) override {
    blobs_[slot] = column ? RegionWriter::MakeBlob(*column) : "";
    return absl::OkStatus();
  }

  absl::Status Close(bool keep_old) override {
    const bool changed = !blobs_.empty();
    const absl::StatusOr<std::string> patched =
        changed ? reader_->WithBlobs(std::exchange(blobs_, {})) : std::string();
    std::string().swap(old_);
    WK_RETURN_IF_ERROR(patched.status());
    if (!changed) {
      files_.Leave(path_);
      return absl::OkStatus();
    }
    const bool empty = *patched == RegionWriter::EmptyFile();
    return files_.Replace(path_, empty ? std::nullopt : std::optional<std::string_view>(*patched),
                          exists_ && (keep_old || ruined_));
  }

 private:
  fs::path chunks_;
  saves::Replacements& files_;
  fs::path path_;  // the rest is of the region that is open
  std::string old_;
  bool exists_ = false;
  bool ruined_ = false;
  absl::StatusOr<RegionReader> reader_;
  std::map<int, std::string> blobs_;
};

}  // namespace

std::unique_ptr<saves::ColumnWriter> NewRegionRewriter(fs::path chunks,
                                                       saves::Replacements& files) {
  return std::make_unique<RegionRewriter>(std::move(chunks), files);
}

}  // namespace worldkeep::hytale
