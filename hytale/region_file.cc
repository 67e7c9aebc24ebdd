#include "hytale/region_file.h"

#include <fcntl.h>

#include <set>

#include "records/records.h"
#include "util/byte_io.h"
#include "util/compression.h"
#include "util/errors.h"
#include "util/text.h"

namespace worldkeep::hytale {
namespace {

// All integers are big-endian. After the header comes each slot's first segment, counted from 1, or
// 0; version 0 has that table twice. A blob is its two lengths, inflated and not, and a zstd frame.
constexpr std::string_view kMagic = "HytaleIndexedStorage";
constexpr size_t kHeaderBytes = 32;
constexpr size_t kTableBytes = size_t{4} * kMapCells;
constexpr size_t kBlobHeaderBytes = 8;
constexpr uint32_t kSegmentBytes = 4096;
constexpr int kGameCompressionLevel = 3;

absl::StatusOr<std::string> Inflate(std::string_view blob) {
  const auto size = ByteReader(blob).Big<uint32_t>();
  absl::StatusOr<std::string> bson = Decompress(blob.substr(kBlobHeaderBytes), size);
  if (!bson.ok()) return DataLoss("{}", MessageOf(bson.status()));
  if (bson->size() != size) return DataLoss("it inflates to {} bytes, not {}", bson->size(), size);
  return bson;
}

}  // namespace

std::optional<RegionPos> RegionOfFileName(std::string_view name) {
  const std::vector<std::string_view> parts = Split(name, '.');
  if (parts.size() != 4) return std::nullopt;
  const RegionPos region{ParseInteger<int32_t>(parts[0]).value_or(0),
                         ParseInteger<int32_t>(parts[1]).value_or(0)};
  if (RegionFileName(region) != name || RegionPos::Of(region.ColumnAt(0)) != region)
    return std::nullopt;
  return region;
}

std::string RegionFileName(RegionPos region) {
  return fmt::format("{}.{}.region.bin", region.x, region.z);
}

absl::StatusOr<RegionReader> RegionReader::Open(Source source) {
  WK_ASSIGN_OR_RETURN(const std::string start, source(0, kHeaderBytes + kTableBytes));
  if (start.size() < kHeaderBytes + kTableBytes) {
    return DataLoss("has {} bytes, too few for a region file's table of slots", start.size());
  }
  ByteReader header(start);
  if (header.Take(kMagic.size()) != kMagic) return DataLoss("does not start as a region file does");
  const auto version = header.Big<uint32_t>();
  const auto slots = header.Big<uint32_t>();
  const auto segment_bytes = header.Big<uint32_t>();
  if (version > 1)
    return Unimplemented("is a region file of version {}; 0 and 1 are known", version);
  if (slots != kMapCells || segment_bytes < 16 || segment_bytes > 1 << 24) {
    return DataLoss("states {} slots and segments of {} bytes", slots, segment_bytes);
  }
  return RegionReader(std::move(source), version == 0, segment_bytes);
}

absl::StatusOr<int32_t> RegionReader::FirstSegment(int slot) const {
  WK_ASSIGN_OR_RETURN(const std::string table, source_(kHeaderBytes, kTableBytes));
  if (table.size() < kTableBytes) return DataLoss("the table of slots is cut short");
  const auto entry = LoadLittle<int32_t>(table.data(), slot);
  for (int other = 0; entry != 0 && other < kMapCells; ++other) {
    // A column does not record its position, so nothing tells whose it is.
    if (other != slot && LoadLittle<int32_t>(table.data(), other) == entry) {
      return DataLoss("it points at the same data as slot {}", other);
    }
  }
  return SwapBytes(entry);
}

absl::StatusOr<std::string> RegionReader::ReadSegments(int32_t first, size_t size) const {
  const uint64_t start = kHeaderBytes + kTableBytes * (chained_ ? 2 : 1);
  const auto offset_of = [&](int32_t segment) {
    return start + uint64_t{segment_bytes_} * (segment - 1);
  };
  if (first < 1) return DataLoss("it points at segment {}", first);
  std::string bytes;
  if (chained_) {
    std::set<int32_t> seen;
    for (int32_t next = first; next > 0 && bytes.size() < size;) {
      if (!seen.insert(next).second) return DataLoss("its chain of segments loops");
      WK_ASSIGN_OR_RETURN(const std::string segment, source_(offset_of(next), segment_bytes_));
      ByteReader reader(segment);
      next = reader.Big<int32_t>();
      if (next != 0) bytes += reader.rest().substr(0, size - bytes.size());  // 0: a free segment
    }
  } else {
    WK_ASSIGN_OR_RETURN(bytes, source_(offset_of(first), size));
  }
  if (bytes.size() < size) return DataLoss("its data, from segment {}, is cut short", first);
  return bytes;
}

// Empty for an empty slot.
absl::StatusOr<std::string> RegionReader::ReadBlob(int slot, int32_t& first) const {
  WK_ASSIGN_OR_RETURN(first, FirstSegment(slot));
  if (first == 0) return std::string();
  WK_ASSIGN_OR_RETURN(const std::string header, ReadSegments(first, kBlobHeaderBytes));
  ByteReader lengths(header);
  const auto inflated = lengths.Big<int32_t>();
  const auto compressed = lengths.Big<int32_t>();
  if (std::min(inflated, compressed) <= 0 ||
      std::cmp_greater(std::max(inflated, compressed), kMaxObjectBytes)) {
    return DataLoss("it states lengths of {} and {} bytes", inflated, compressed);
  }
  WK_ASSIGN_OR_RETURN(std::string blob, ReadSegments(first, kBlobHeaderBytes + compressed));
  if (!blob.starts_with(header)) return Unavailable("it changed while it was read");
  return blob;
}

// The game writes a column's new blob elsewhere, switches the slot and then reuses the old space.
// So a reading counts, as data or as damage, only once the next one agrees with it.
absl::StatusOr<std::optional<std::string>> RegionReader::Read(int slot) const {
  constexpr int kAttempts = 20;
  int32_t last_first = 0;
  absl::StatusOr<std::string> last = ReadBlob(slot, last_first);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    int32_t first = 0;
    absl::StatusOr<std::string> blob = ReadBlob(slot, first);
    if (first == last_first && blob == last) {
      WK_RETURN_IF_ERROR(blob.status());
      if (blob->empty()) return std::nullopt;
      return Inflate(*blob);
    }
    last = std::move(blob);
    last_first = first;
  }
  return Unavailable("it changed each of the {} times that it was read", kAttempts);
}

bool RegionReader::IsCutShort(const absl::Status& failure) const {
  return MessageOf(failure).ends_with("is cut short");
}

absl::StatusOr<std::string> RegionReader::WithBlobs(std::map<int, std::string> blobs) const {
  std::map<int, std::string> others;
  absl::Status damage;
  for (int slot = 0; slot < kMapCells && damage.ok(); ++slot) {
    if (blobs.contains(slot)) continue;
    int32_t first = 0;
    absl::StatusOr<std::string> blob = ReadBlob(slot, first);
    damage = At(fmt::format("slot {}", slot), blob.status());
    if (blob.ok()) others[slot] = *std::move(blob);
  }
  if (chained_) WK_RETURN_IF_ERROR(damage);
  if (damage.ok()) blobs.merge(others);
  WK_ASSIGN_OR_RETURN(std::string file,
                      damage.ok() ? RegionWriter::EmptyFile() : source_(0, SIZE_MAX));
  const size_t segment_bytes = damage.ok() ? kSegmentBytes : segment_bytes_;
  const auto next_segment = [&] {
    const size_t count =
        (file.size() - kHeaderBytes - kTableBytes + segment_bytes - 1) / segment_bytes;
    file.resize(kHeaderBytes + kTableBytes + count * segment_bytes);
    return static_cast<int32_t>(count + 1);
  };
  const int32_t first_new = next_segment();
  for (int slot = 0; slot < kMapCells; ++slot) {
    if (blobs.contains(slot)) continue;
    const int32_t first = SwapBytes(LoadLittle<int32_t>(&file[kHeaderBytes], slot));
    // It would come to point at another column's data.
    if (first >= first_new)
      return DataLoss("slot {} points past the end; include its column in the area", slot);
  }
  for (const auto& [slot, blob] : blobs) {
    const int32_t first = blob.empty() ? 0 : next_segment();
    StoreLittle(&file[kHeaderBytes], slot, SwapBytes(first));
    file += blob;
  }
  next_segment();
  return file;
}

std::string RegionWriter::EmptyFile() {
  std::string file(kMagic);
  for (const uint32_t number : {1U, uint32_t{kMapCells}, kSegmentBytes}) PutBig(file, number);
  return file.append(kTableBytes, '\0');
}

std::string RegionWriter::MakeBlob(std::string_view bson) {
  const std::string frame = Compress({bson}, kGameCompressionLevel);
  std::string blob;
  PutBig<uint32_t>(blob, bson.size());
  PutBig<uint32_t>(blob, frame.size());
  return blob + frame;
}

absl::StatusOr<RegionWriter> RegionWriter::Create(const std::filesystem::path& path) {
  WK_ASSIGN_OR_RETURN(File file, File::Open(path, O_WRONLY | O_CREAT | O_EXCL));
  return RegionWriter(std::move(file));
}

absl::Status RegionWriter::Add(int slot, std::string blob) {
  const uint64_t offset = kHeaderBytes + kTableBytes + uint64_t{segments_} * kSegmentBytes;
  const size_t count = (blob.size() + kSegmentBytes - 1) / kSegmentBytes;
  StoreLittle(&start_[kHeaderBytes], slot, SwapBytes(segments_ + 1));
  segments_ += count;
  blob.resize(count * kSegmentBytes);
  return file_.Write(offset, blob);
}

absl::Status RegionWriter::Finish() {
  WK_RETURN_IF_ERROR(file_.Write(0, start_));
  return file_.Sync();
}

}  // namespace worldkeep::hytale
