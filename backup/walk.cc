#include "backup/walk.h"

#include "util/errors.h"

namespace worldkeep::backup {
namespace {

std::string KeyRangeOf(const Manifest::Tree& tree, const std::string& last_key) {
  const char* what = IsResource(tree.kind)              ? "resources"
                     : tree.kind == ObjectKind::kColumn ? "columns"
                                                        : "players";
  const std::string owner =
      fmt::format("{} \"{}\"", InWorld(tree.kind) ? "world" : "group", tree.owner);
  if (last_key.empty()) return fmt::format("all {} of {}", what, owner);
  if (IsResource(tree.kind)) return fmt::format("some {} of {}", what, owner);
  Address last = AddressOfListingKey(tree.kind, last_key);
  last.owner = tree.owner;
  return fmt::format("the {} up to {}", what, last.ToString());
}

}  // namespace

bool Walk::IsKnownWhole(const BlobId& id) const {
  const auto found = needed_.find(id);
  return found != needed_.end() && found->second.whole;
}

void Walk::Through(const Manifest& manifest, const Loss& loss) {
  for (const Manifest::Tree& tree : manifest.trees) {
    if (!IsNone(tree.root)) Node(tree, tree.root, INT32_MAX, "", loss);
  }
  for (const Manifest::Point& point : manifest.points) {
    const Loss in_point = [&](const std::string& what, const absl::Status& cause) {
      loss(fmt::format("{}, in {}", what, point.snapshot.name), cause);
    };
    for (const Manifest::Tree& tree : point.trees) {
      const Manifest::Tree* own = manifest.FindTree(tree.kind, tree.owner);
      if (!IsNone(tree.root) && (own == nullptr || own->root != tree.root))
        Node(tree, tree.root, INT32_MAX, "", in_point);
    }
  }
}

bool Walk::Node(const Manifest::Tree& tree, const BlobId& id, int above,
                const std::string& last_key, const Loss& loss) {
  if (IsKnownWhole(id)) return true;
  absl::StatusOr<TreeNode> node = TreeNode::Read(packs_, id, tree.kind);
  if (node.ok() && node->level >= above) node = DataLoss("is malformed");
  bool whole = node.ok();
  if (!whole) loss(KeyRangeOf(tree, last_key), At("their list", node.status()));
  for (size_t i = 0; node.ok() && i < node->entries.size(); ++i) {
    TreeEntry& entry = node->entries[i];
    entry.object.address.owner = tree.owner;
    if (IsNone(entry.id)) continue;
    whole = (node->level > 0 ? Node(tree, entry.id, node->level, entry.key, loss)
                             : Object(entry.object.address, entry.id, loss)) &&
            whole;
  }
  needed_[id] = {BlobKind::kNode, whole};
  return whole;
}

bool Walk::Object(const Address& address, const BlobId& id, const Loss& loss) {
  if (IsKnownWhole(id)) return true;
  const absl::StatusOr<RecordList> records = ReadRecords(packs_, id);
  absl::Status status = records.status();
  for (const auto& [record, blob] : records.value_or(RecordList())) {
    if (IsKnownWhole(blob)) continue;
    const absl::Status read = reads_records_ || !packs_.Has(blob)
                                  ? packs_.Read(blob, BlobKind::kRecord).status()
                                  : absl::OkStatus();
    needed_[blob] = {BlobKind::kRecord, read.ok()};
    status.Update(At(record.ToString(), read));
  }
  if (!status.ok()) loss(address.ToString(), status);
  needed_[id] = {BlobKind::kObject, status.ok()};
  return status.ok();
}

}  // namespace worldkeep::backup
