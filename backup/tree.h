// The objects of one kind and owner, as a tree of blobs. A node ends where the hash of a key says
// so, so a change to one object makes one new node on each level and shares all others.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backup/packs.h"
#include "records/record_reader.h"

namespace worldkeep::backup {

struct TreeEntry {
  std::string key;  // an object's ListingKey; above the leaves, the last one of the child
  BlobId id{};      // of the object or the child; zero for an object that is deleted or damaged
  // Only in a leaf. It has neither an owner nor an epoch.
  ListedObject object{};
};

// An object's blob lists its records.
using RecordList = std::vector<std::pair<RecordId, BlobId>>;
std::string EncodeRecords(const RecordList& records);
absl::StatusOr<RecordList> ReadRecords(const Packs& packs, const BlobId& object);

struct TreeNode {
  uint8_t level = 0;  // 0: a leaf
  std::vector<TreeEntry> entries;

  static absl::StatusOr<TreeNode> Read(const Packs& packs, const BlobId& id, ObjectKind kind);
};

class TreeWriter {
 public:
  using Store = std::function<absl::StatusOr<BlobId>(BlobKind, std::string_view)>;

  explicit TreeWriter(Store store) : store_(std::move(store)) {}

  // In the order of their keys.
  absl::Status Add(TreeEntry entry) { return AddAt(0, std::move(entry)); }
  // The root. Zero for an empty tree.
  absl::StatusOr<BlobId> Finish();

 private:
  absl::Status AddAt(size_t level, TreeEntry entry);
  absl::Status Close(size_t level);

  Store store_;
  std::vector<std::vector<TreeEntry>> open_;  // by level
};

// For one thread at a time.
class TreeReader {
 public:
  TreeReader(const Packs& packs, BlobId root, ObjectKind kind)
      : packs_(packs), root_(root), kind_(kind) {}

  // The first entry whose key is not below `key`; null at the end. Valid until the next call. After
  // a failure `past_damage` is the key from which there may be more.
  absl::StatusOr<const TreeEntry*> Seek(const std::string& key);
  const std::optional<std::string>& past_damage() const { return past_damage_; }

 private:
  const Packs& packs_;
  BlobId root_;
  ObjectKind kind_;
  std::vector<std::pair<BlobId, TreeNode>> path_;  // that of the last call
  std::optional<std::string> past_damage_;
};

}  // namespace worldkeep::backup
