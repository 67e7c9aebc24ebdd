// Hytale's region files: 32 x 32 slots, each with one column's BSON in a zstd frame. A column's
// slot is its IndexInMap.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "saves/region.h"
#include "util/files.h"

namespace worldkeep::hytale {

inline constexpr uint64_t kMaxRegionBytes = uint64_t{8} << 30;

using saves::RegionPos;

std::string RegionFileName(RegionPos region);
// Nothing unless `name` is exactly what that gives.
std::optional<RegionPos> RegionOfFileName(std::string_view name);

// Reads versions 0 and 1, also while the game is writing to the file. Threads may share it.
class RegionReader final : public saves::Region {
 public:
  // As File::Read.
  using Source = std::function<absl::StatusOr<std::string>(uint64_t offset, size_t size)>;

  // DATA_LOSS if the header or the table of slots is damaged.
  static absl::StatusOr<RegionReader> Open(Source source);

  // The column's BSON, or nothing for an empty slot. A slot that changes while it is read is read
  // again.
  absl::StatusOr<std::optional<std::string>> Read(int slot) const override;
  bool IsEmpty(int slot) const override { return FirstSegment(slot).value_or(1) == 0; }
  bool IsCutShort(const absl::Status& failure) const override;

  // A file of version 1 with these slots replaced, or emptied where a blob is empty, and no unused
  // space. If another slot is damaged, all else stays where it is.
  absl::StatusOr<std::string> WithBlobs(std::map<int, std::string> blobs) const;

 private:
  RegionReader(Source source, bool chained, uint32_t segment_bytes)
      : source_(std::move(source)), chained_(chained), segment_bytes_(segment_bytes) {}

  absl::StatusOr<int32_t> FirstSegment(int slot) const;
  absl::StatusOr<std::string> ReadSegments(int32_t first, size_t size) const;
  absl::StatusOr<std::string> ReadBlob(int slot, int32_t& first) const;

  Source source_;
  bool chained_;  // version 0: each segment names the next
  uint32_t segment_bytes_;
};

// Writes version 1.
class RegionWriter {
 public:
  // What Add takes. It is apart from Add so that threads can share the work.
  static std::string MakeBlob(std::string_view bson);
  static std::string EmptyFile();

  // Fails if the file exists.
  static absl::StatusOr<RegionWriter> Create(const std::filesystem::path& path);

  absl::Status Add(int slot, std::string blob);
  // Writes the table of slots, and syncs the file.
  absl::Status Finish();

 private:
  explicit RegionWriter(File file) : file_(std::move(file)) {}

  File file_;
  std::string start_ = EmptyFile();  // the header and the table of slots
  uint32_t segments_ = 0;
};

}  // namespace worldkeep::hytale
