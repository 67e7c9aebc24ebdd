#include "backup/tree.h"

#include <xxhash.h>
#include <algorithm>

#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep::backup {
namespace {

// A node has 16 entries on average.
constexpr int kBitsOfLevel = 4;
constexpr size_t kLargestNode = 128;
constexpr size_t kMaxLevels = 64 / kBitsOfLevel;

constexpr uint8_t kImported = 1;
constexpr uint8_t kEdited = 2;
constexpr uint8_t kDeleted = 4;
constexpr uint8_t kDamaged = 8;
constexpr uint8_t kStamped = 16;

void PutText(std::string& out, std::string_view text) {
  PutVarint(out, text.size());
  out += text;
}

BlobId ReadId(ByteReader& reader) {
  BlobId id{};
  std::ranges::copy(reader.Take(id.size()), id.begin());
  return id;
}

void PutObject(std::string& out, const ListedObject& object) {
  out += static_cast<char>((object.imported ? kImported : 0) | (object.edited ? kEdited : 0) |
                           (object.deleted ? kDeleted : 0) | (object.damaged ? kDamaged : 0) |
                           (object.stamp.owner != 0 ? kStamped : 0));
  PutVarint(out, object.revision.number);
  PutText(out, object.address.name);
  if (object.stamp.owner != 0) {
    PutVarint(out, object.stamp.owner);
    PutVarint(out, object.revision.number - object.stamp.revision);
  }
  if (!object.imported) return;
  PutLittle(out, object.imported->save);
  PutLittle(out, object.imported->content);
}

ListedObject ReadObject(ByteReader& reader, Address address) {
  const auto flags = reader.Little<uint8_t>();
  const Revision revision{0, reader.Varint()};
  address.name = reader.Take(reader.Varint());
  ListedObject object{
      std::move(address),     revision, {}, (flags & kEdited) != 0, (flags & kDeleted) != 0,
      (flags & kDamaged) != 0};
  if ((flags & kStamped) != 0)
    object.stamp = {static_cast<uint32_t>(reader.Varint()), revision.number - reader.Varint()};
  if ((flags & kImported) != 0)
    object.imported = {reader.Little<uint64_t>(), reader.Little<uint64_t>()};
  return object;
}

}  // namespace

std::string EncodeRecords(const RecordList& records) {
  std::string out;
  for (const auto& [record, id] : records) {
    PutLittle(out, static_cast<uint8_t>(record.kind));
    PutLittle(out, record.section);
    PutLittle(out, record.part);
    out.append(id.begin(), id.end());
  }
  return out;
}

absl::StatusOr<RecordList> ReadRecords(const Packs& packs, const BlobId& object) {
  const absl::StatusOr<std::string> blob = packs.Read(object, BlobKind::kObject);
  WK_RETURN_IF_ERROR(At("its list of records", blob.status()));
  RecordList records;
  ByteReader reader(*blob);
  while (!reader.rest().empty()) {
    const RecordId record{RecordKind{reader.Little<uint8_t>()}, reader.Little<int32_t>(),
                          reader.Little<uint16_t>()};
    records.emplace_back(record, ReadId(reader));
  }
  if (!reader.ok() || records.empty()) return DataLoss("its list of records is malformed");
  return records;
}

absl::StatusOr<TreeNode> TreeNode::Read(const Packs& packs, const BlobId& id, ObjectKind kind) {
  WK_ASSIGN_OR_RETURN(const std::string blob, packs.Read(id, BlobKind::kNode));
  ByteReader reader(blob);
  TreeNode node{reader.Little<uint8_t>(), {}};
  while (!reader.rest().empty()) {
    TreeEntry entry{std::string(reader.Take(reader.Varint())), ReadId(reader)};
    if (node.level == 0) entry.object = ReadObject(reader, AddressOfListingKey(kind, entry.key));
    if (!node.entries.empty() && entry.key <= node.entries.back().key) reader.Fail();
    node.entries.push_back(std::move(entry));
  }
  if (!reader.ok() || node.entries.empty() || node.level >= kMaxLevels)
    return DataLoss("is malformed");
  return node;
}

absl::Status TreeWriter::AddAt(size_t level, TreeEntry entry) {
  if (level == open_.size()) open_.emplace_back();
  const uint64_t hash = XXH3_64bits(entry.key.data(), entry.key.size());
  open_[level].push_back(std::move(entry));
  const bool boundary =
      level < kMaxLevels / 2 && (hash >> level * kBitsOfLevel) % (1 << kBitsOfLevel) == 0;
  return boundary || open_[level].size() == kLargestNode ? Close(level) : absl::OkStatus();
}

absl::Status TreeWriter::Close(size_t level) {
  const std::vector<TreeEntry> entries = std::exchange(open_[level], {});
  std::string node(1, static_cast<char>(level));
  for (const TreeEntry& entry : entries) {
    PutText(node, entry.key);
    node.append(entry.id.begin(), entry.id.end());
    if (level == 0) PutObject(node, entry.object);
  }
  WK_ASSIGN_OR_RETURN(const BlobId id, store_(BlobKind::kNode, node));
  return AddAt(level + 1, {entries.back().key, id});
}

absl::StatusOr<BlobId> TreeWriter::Finish() {
  for (size_t level = 0; level < open_.size(); ++level) {
    if (level > 0 && level + 1 == open_.size() && open_[level].size() == 1)
      return open_[level].front().id;
    if (!open_[level].empty()) WK_RETURN_IF_ERROR(Close(level));
  }
  return BlobId();
}

absl::StatusOr<const TreeEntry*> TreeReader::Seek(const std::string& key) {
  past_damage_.reset();
  if (IsNone(root_)) return nullptr;
  BlobId id = root_;
  for (size_t depth = 0; depth < kMaxLevels; ++depth) {
    if (depth == path_.size() || path_[depth].first != id) {
      path_.resize(depth);
      absl::StatusOr<TreeNode> read = TreeNode::Read(packs_, id, kind_);
      WK_RETURN_IF_ERROR(At("a part of the list", read.status()));
      path_.emplace_back(id, *std::move(read));
    }
    const TreeNode& node = path_[depth].second;
    const auto entry = std::ranges::lower_bound(node.entries, key, {}, &TreeEntry::key);
    if (entry == node.entries.end()) return nullptr;
    if (node.level == 0) return &*entry;
    id = entry->id;
    past_damage_ = entry->key + '\0';
  }
  return DataLoss("the list is malformed");
}

}  // namespace worldkeep::backup
