// Goes through all the blobs that backups need, and through what they share only once.
#pragma once

#include <functional>

#include "absl/container/flat_hash_map.h"
#include "backup/manifest.h"
#include "backup/tree.h"

namespace worldkeep::backup {

class Walk {
 public:
  // `what` names an object, or a key range of a list.
  using Loss = std::function<void(const std::string& what, const absl::Status& cause)>;

  // At first a record only has to be in some pack's index.
  explicit Walk(const Packs& packs) : packs_(packs) {}

  void ReadRecordsFromNowOn() { reads_records_ = true; }
  void Through(const Manifest& manifest, const Loss& loss);

  struct Need {
    BlobKind kind;
    bool whole;  // with all beneath it
  };
  const absl::flat_hash_map<BlobId, Need>& needed() const { return needed_; }

 private:
  // Each returns whether all of it is whole.
  bool Node(const Manifest::Tree& tree, const BlobId& id, int above, const std::string& last_key,
            const Loss& loss);
  bool Object(const Address& address, const BlobId& id, const Loss& loss);
  bool IsKnownWhole(const BlobId& id) const;

  const Packs& packs_;
  bool reads_records_ = false;
  absl::flat_hash_map<BlobId, Need> needed_;
};

}  // namespace worldkeep::backup
