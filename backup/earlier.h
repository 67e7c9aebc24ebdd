// Finds the objects that a repository has already, so that a backup need not read them: also those
// of a world that has been renamed, and those that a fork inherits. For one thread at a time.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "backup/manifest.h"
#include "backup/tree.h"

namespace worldkeep::backup {

class Earlier {
 public:
  // The trees are of this same line of commits, newest first.
  Earlier(const Packs& packs, const std::vector<Manifest::Tree>& trees);

  // Goes before the objects of each tree. `world` is null for a group.
  void Begin(const ListRequest& request, const WorldInfo* world);
  // The blob of the object as it is listed.
  std::optional<BlobId> Find(const TreeEntry& entry);
  // For an object that had to be read, and that other worlds may share.
  void Remember(const TreeEntry& entry);

 private:
  using Shared = std::tuple<ObjectKind, std::string, uint32_t, uint64_t>;  // a key and a stamp

  Shared SharedOf(const TreeEntry& entry) const;

  const Packs& packs_;
  std::map<std::pair<ObjectKind, std::string>, BlobId> by_name_;
  std::map<std::pair<ObjectKind, uint32_t>, BlobId> by_id_;
  absl::flat_hash_map<Shared, BlobId> remembered_;
  // These are of the tree at hand.
  ObjectKind kind_ = ObjectKind::kColumn;
  BlobId namesake_{};
  BlobId own_{};
  BlobId parent_{};
  std::map<BlobId, TreeReader> readers_;
};

}  // namespace worldkeep::backup
