#include "backup/packs.h"

#include <fcntl.h>
#include <openssl/sha.h>
#include <xxhash.h>
#include <algorithm>

#include <fmt/ranges.h>

#include "records/packing.h"
#include "util/byte_io.h"
#include "util/errors.h"
#include "util/files.h"
#include "worldkeep/codecs/bson.h"

namespace worldkeep::backup {
namespace {

constexpr std::string_view kMagic = "worldkeep pack 1";
constexpr std::string_view kSuffix = ".pack";
constexpr size_t kNameBytes = 16;
constexpr size_t kEntryBytes = sizeof(BlobId) + sizeof(uint32_t);
constexpr size_t kTrailerBytes = sizeof(uint32_t) + sizeof(uint64_t);
// Small, so that a service on the same disk never waits long behind the sync of one.
constexpr size_t kPackBytes = size_t{4} << 20;
constexpr size_t kLargestPack = size_t{64} << 20;

std::array<uint8_t, SHA256_DIGEST_LENGTH> Sha256(std::string_view bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), hash.data());
  return hash;
}

}  // namespace

std::string HexHash(std::string_view bytes, size_t length) {
  const auto hash = Sha256(bytes);
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.begin() + length, ""));
}

absl::StatusOr<BlobId> IdOf(BlobKind kind, std::string_view blob) {
  std::string content;
  if (kind == BlobKind::kRecord) {
    WK_ASSIGN_OR_RETURN(const Document document, FromCapnp(blob, VoxelPacker()));
    WK_ASSIGN_OR_RETURN(content, ToBson(document));
  } else {
    content = blob;
  }
  BlobId id{};
  std::copy_n(Sha256(content += static_cast<char>(kind)).begin(), id.size(), id.begin());
  return id;
}

bool Packs::IsPackName(std::string_view name) {
  return name.size() == 2 * kNameBytes + kSuffix.size() && name.ends_with(kSuffix);
}

absl::StatusOr<Packs> Packs::Open(std::filesystem::path folder) {
  Packs packs(std::move(folder));
  WK_ASSIGN_OR_RETURN(packs.names_, FileNames(packs.folder_));
  std::erase_if(packs.names_, std::not_fn(IsPackName));
  for (uint32_t pack = 0; pack < packs.names_.size(); ++pack) {
    const absl::StatusOr<Contents> contents = packs.ContentsOf(pack);
    if (absl::IsDataLoss(contents.status())) continue;
    WK_RETURN_IF_ERROR(contents.status());
    for (const auto& [id, place] : *contents) packs.Note(id, place);
  }
  return packs;
}

void Packs::Note(const BlobId& id, Place place) {
  if (!first_.try_emplace(id, place).second) further_.emplace(id, place);
}

absl::StatusOr<Packs::Contents> Packs::ContentsOf(uint32_t pack) const {
  const auto damaged = [&] { return DataLoss("packs/{}: its index is damaged", names_[pack]); };
  WK_ASSIGN_OR_RETURN(const File file, File::Open(folder_ / names_[pack], O_RDONLY));
  WK_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  if (size < kMagic.size() + kTrailerBytes || size > kLargestPack) return damaged();
  WK_ASSIGN_OR_RETURN(const std::string trailer, file.Read(size - kTrailerBytes, kTrailerBytes));
  ByteReader end(trailer);
  const uint64_t index_bytes = kEntryBytes * end.Little<uint32_t>();
  if (index_bytes > size - kTrailerBytes) return damaged();
  WK_ASSIGN_OR_RETURN(const std::string index,
                      file.Read(size - kTrailerBytes - index_bytes, index_bytes));
  if (XXH3_64bits(index.data(), index.size()) != end.Little<uint64_t>()) return damaged();
  Contents contents;
  uint64_t offset = kMagic.size();
  for (ByteReader reader(index); !reader.rest().empty();) {
    auto& [id, place] = contents.emplace_back();
    std::ranges::copy(reader.Take(id.size()), id.begin());
    place = {pack, static_cast<uint32_t>(offset), reader.Little<uint32_t>()};
    offset += place.size;
  }
  if (offset > size) return damaged();
  return contents;
}

absl::Status Packs::Check(uint32_t pack) const {
  WK_ASSIGN_OR_RETURN(const std::string bytes, ReadAt({pack, 0, kLargestPack}));
  return names_[pack].starts_with(HexHash(bytes, kNameBytes))
             ? absl::OkStatus()
             : DataLoss("packs/{}: has been altered", names_[pack]);
}

absl::StatusOr<std::string> Packs::ReadAt(Place place) const {
  WK_ASSIGN_OR_RETURN(const File file, File::Open(folder_ / names_.at(place.pack), O_RDONLY));
  return file.Read(place.offset, place.size);
}

absl::StatusOr<std::string> Packs::Read(const BlobId& id, BlobKind kind, Place* from) const {
  const auto found = first_.find(id);
  if (found == first_.end()) return DataLoss("is in no pack that can be read");
  std::vector<Place> places = {found->second};
  for (auto [each, end] = further_.equal_range(id); each != end; ++each)
    places.push_back(each->second);
  absl::Status failure;
  for (const Place& place : places) {
    absl::StatusOr<std::string> blob = ReadAt(place);
    if (blob.ok() && IdOf(kind, *blob).value_or(BlobId()) == id) {
      if (from != nullptr) *from = place;
      return blob;
    }
    failure.Update(blob.ok() ? DataLoss("is damaged in packs/{}", names_[place.pack])
                             : blob.status());
  }
  return failure;
}

absl::Status Packs::Add(const BlobId& id, std::string_view blob) {
  if (open_.empty()) open_ = kMagic;
  Note(id, {static_cast<uint32_t>(names_.size()), static_cast<uint32_t>(open_.size()),
            static_cast<uint32_t>(blob.size())});
  open_ += blob;
  open_index_.append(id.begin(), id.end());
  PutLittle(open_index_, static_cast<uint32_t>(blob.size()));
  return open_.size() + open_index_.size() < kPackBytes ? absl::OkStatus() : Flush();
}

absl::Status Packs::Flush() {
  if (open_.empty()) return absl::OkStatus();
  const std::string index = std::exchange(open_index_, {});
  std::string pack = std::exchange(open_, {}) + index;
  PutLittle(pack, static_cast<uint32_t>(index.size() / kEntryBytes));
  PutLittle(pack, XXH3_64bits(index.data(), index.size()));
  added_bytes_ += pack.size();
  return ReplaceFile(folder_ / names_.emplace_back(HexHash(pack, kNameBytes).append(kSuffix)),
                     pack);
}

}  // namespace worldkeep::backup
