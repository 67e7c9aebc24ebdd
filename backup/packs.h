// The blobs of a repository, each found by a hash of its content, in files that never change.
// docs/formats.md has the layout. Threads may share it while none adds.
#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"

namespace worldkeep::backup {

using BlobId = std::array<uint8_t, 20>;
inline bool IsNone(const BlobId& id) { return std::ranges::count(id, 0) == std::ssize(id); }

// A record is named by its unpacked content, so that another packing of it is the same blob.
enum class BlobKind : char { kRecord = 'R', kObject = 'O', kNode = 'N' };

absl::StatusOr<BlobId> IdOf(BlobKind kind, std::string_view blob);

// The first bytes of the SHA-256, in hexadecimal.
std::string HexHash(std::string_view bytes, size_t length);

class Packs {
 public:
  struct Place {
    uint32_t pack = 0;
    uint32_t offset = 0;
    uint32_t size = 0;

    friend bool operator==(const Place&, const Place&) = default;
  };
  using Contents = std::vector<std::pair<BlobId, Place>>;

  // A pack whose index is damaged counts as empty.
  static absl::StatusOr<Packs> Open(std::filesystem::path folder);
  static bool IsPackName(std::string_view name);

  bool Has(const BlobId& id) const { return first_.contains(id); }
  // The first copy that is whole. DATA_LOSS, naming the file, if none is.
  absl::StatusOr<std::string> Read(const BlobId& id, BlobKind kind, Place* from = nullptr) const;
  absl::StatusOr<std::string> ReadAt(Place place) const;
  bool IsRepeated(const BlobId& id) const { return further_.contains(id); }

  // Also if it is there. It can be read, and is durable, after Flush.
  absl::Status Add(const BlobId& id, std::string_view blob);
  absl::Status Flush();

  // Each is the pack of its number. Those that were added come last, and may repeat a name.
  const std::vector<std::string>& names() const { return names_; }
  absl::StatusOr<Contents> ContentsOf(uint32_t pack) const;
  // Whether the file is what its name says.
  absl::Status Check(uint32_t pack) const;
  uint64_t added_bytes() const { return added_bytes_; }

 private:
  explicit Packs(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void Note(const BlobId& id, Place place);

  std::filesystem::path folder_;
  std::vector<std::string> names_;
  absl::flat_hash_map<BlobId, Place> first_;
  std::multimap<BlobId, Place> further_;
  std::string open_;  // the pack that is being filled, and its index
  std::string open_index_;
  uint64_t added_bytes_ = 0;
};

}  // namespace worldkeep::backup
