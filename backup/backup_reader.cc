#include "backup/backup_reader.h"

#include <algorithm>
#include <map>

#include "backup/tree.h"
#include "games/column_rules.h"
#include "util/errors.h"

namespace worldkeep::backup {
namespace {

constexpr size_t kEntriesPerPage = 2048;

absl::Status ReadInto(const Packs& packs, TreeReader& tree, bool has_gaps, StoredObject& object) {
  const std::string key = ListingKey(object.address);
  WK_ASSIGN_OR_RETURN(const TreeEntry* entry, tree.Seek(key));
  const bool listed = entry != nullptr && entry->key == key;
  if (listed ? entry->object.damaged : has_gaps)
    return DataLoss(
        "was damaged{} when the backup was made",
        object.address.kind == ObjectKind::kWorldResource ? ", or beyond its token's role," : "");
  if (!listed || entry->object.deleted) return NotFound("is absent");
  object.revision.number = entry->object.revision.number;
  WK_ASSIGN_OR_RETURN(const RecordList records, ReadRecords(packs, entry->id));
  for (const auto& [record, id] : records) {
    absl::StatusOr<std::string> payload = packs.Read(id, BlobKind::kRecord);
    WK_RETURN_IF_ERROR(At(record.ToString(), payload.status()));
    object.records.push_back({record, *std::move(payload)});
  }
  if (object.address.kind == ObjectKind::kColumn) games::ConvertStored(object);
  return absl::OkStatus();
}

}  // namespace

void BackupReader::Alias(const std::string& world, const std::string& name) {
  if (world == name) return;
  std::erase_if(manifest_.worlds, [&](const WorldInfo& each) { return each.name == name; });
  std::erase_if(manifest_.trees, [&](const Manifest::Tree& each) {
    return InWorld(each.kind) && each.owner == name;
  });
  const auto original = std::ranges::find(manifest_.worlds, world, &WorldInfo::name);
  if (original == manifest_.worlds.end()) return;
  manifest_.worlds.push_back({name, false, original->origin.OfCopy(world)});
  for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource}) {
    const Manifest::Tree* tree = manifest_.FindTree(kind, world);
    if (tree != nullptr) manifest_.trees.push_back({kind, name, tree->root, tree->has_gaps});
    manifest_.Sort();
  }
  // Its revisions say nothing about the world of that name.
  manifest_.revision.epoch = 0;
}

absl::Status BackupReader::Named(const absl::Status& status) const {
  return At("backup " + manifest_.id, status);
}

absl::StatusOr<UniverseInfo> BackupReader::Describe() {
  return UniverseInfo{manifest_.revision, manifest_.worlds, manifest_.groups};
}

absl::StatusOr<Revision> BackupReader::Load(const Selection& selection, const std::stop_token& stop,
                                            const Sink& sink) {
  WK_ASSIGN_OR_RETURN(const std::vector<Address> addresses, AddressesOf(selection));
  std::map<const Manifest::Tree*, TreeReader> readers;
  for (const Address& address : addresses) {
    if (stop.stop_requested()) return absl::CancelledError("the load was cancelled");
    const Manifest::Tree* tree = manifest_.FindTree(address.kind, address.owner);
    if (tree == nullptr && address.in_world())
      return Named(FailedPrecondition("has no world \"{}\"", address.owner));
    TreeReader& reader =
        readers.try_emplace(tree, packs_, tree == nullptr ? BlobId() : tree->root, address.kind)
            .first->second;
    StoredObject object{address, {}, {manifest_.revision.epoch}};
    const absl::Status status = ReadInto(packs_, reader, tree != nullptr && tree->has_gaps, object);
    WK_RETURN_IF_ERROR(sink(status.ok()
                                ? std::move(object)
                                : StoredObject{address, Named(At(address.ToString(), status))}));
  }
  return manifest_.revision;
}

absl::StatusOr<Listing> BackupReader::List(const ListRequest& request) {
  Listing listing;
  const Manifest::Tree* tree = manifest_.FindTree(request.kind, request.owner);
  if (tree == nullptr) return listing;
  const auto add_gap = [&](const absl::Status& cause) {
    listing.gaps.push_back(MessageOf(
        Named(At(fmt::format("{} \"{}\"", InWorld(request.kind) ? "world" : "group", request.owner),
                 cause))));
  };
  if (tree->has_gaps && request.page.empty())
    add_gap(DataLoss("damage hid objects when the backup was made"));
  TreeReader reader(packs_, tree->root, request.kind);
  std::optional<std::string> next = request.page;
  for (size_t count = 0; next && count < kEntriesPerPage; ++count) {
    const absl::StatusOr<const TreeEntry*> entry = reader.Seek(*next);
    if (!entry.ok()) {
      add_gap(entry.status());
      next = reader.past_damage();
      continue;
    }
    next = *entry == nullptr ? std::nullopt : std::optional((*entry)->key + '\0');
    if (!next) break;
    ListedObject object = (*entry)->object;
    if (object.deleted && !request.include_deleted) continue;
    if (request.kind == ObjectKind::kColumn && request.area &&
        !request.area->Contains(object.address.column))
      continue;
    object.address.owner = request.owner;
    object.revision.epoch = manifest_.revision.epoch;
    listing.objects.push_back(std::move(object));
  }
  listing.next_page = next.value_or("");
  return listing;
}

}  // namespace worldkeep::backup
