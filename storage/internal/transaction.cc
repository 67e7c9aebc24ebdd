#include "worldkeep/storage/internal/transaction.h"

#include "worldkeep/codecs/internal/errors.h"

namespace worldkeep {

Transaction::Transaction(const Moment& base) : base_(base), next_(base) {
  journal_.revision = base.universe.revision.number + 1;
}

void Transaction::Sign(std::string author, Uuid request_id) {
  journal_.author = std::move(author);
  journal_.request_id = request_id;
}

OwnerId Transaction::PutOwner(Owner owner) {
  if (owner.id == OwnerId{}) owner.id = OwnerId{++next_.universe.last_owner_id};
  batch_.push_back(owner.Encode(journal_.revision));
  journal_.owners.push_back(owner.id);
  Catalog catalog = *next_.catalog;
  catalog.erase({owner.is_group, owner.info.name});
  if (!owner.deleted) catalog[{owner.is_group, owner.info.name}] = owner;
  next_.catalog = std::make_shared<const Catalog>(std::move(catalog));
  return owner.id;
}

absl::Status Transaction::CheckUnchanged(const Write& write, const Head* current,
                                         std::optional<uint64_t> claimed_since) const {
  const Revision now = base_.universe.revision;
  if (write.read == Revision()) {
    if (current == nullptr) return absl::OkStatus();
    return Conflict("exists, at revision {}; load it and name that revision", current->revision);
  }
  if (write.read.epoch != now.epoch || write.read.number > now.number) {
    return Conflict("revision {} is not one of this universe; load it again", write.read.number);
  }
  if (claimed_since && write.read.number >= *claimed_since) return absl::OkStatus();
  if (current == nullptr) return Conflict("is absent; name no revision to create it");
  if (current->revision <= write.read.number) return absl::OkStatus();
  return Conflict("changed at revision {}, after the {} that was read; load it again",
                  current->revision, write.read.number);
}

std::string Transaction::ReplaceRecords(const std::string& key, const Write& write, Head& head) {
  std::string changed;
  auto old = std::exchange(head.records, {});
  if (write.records.empty()) head.layout.clear();
  for (const auto& [id, payload] : write.records) {
    if (id.kind == RecordKind::kLayout) {
      if (!head.layout.empty() && SameContent(head.layout, payload)) continue;
      head.layout = payload;
      head.layout_revision = journal_.revision;
    } else {
      if (const auto before = old.extract(id)) {
        // A record that cannot be read counts as different, so writing an object mends it.
        const auto stored = base_.ReadRecord(key, id, before.mapped());
        if (stored.ok() && SameContent(*stored, payload)) {
          head.records[id] = before.mapped();
          continue;
        }
      }
      head.records[id] = journal_.revision;
      batch_.push_back(Seal(RecordKey(key, id), journal_.revision, payload));
    }
    changed += RecordSuffix(id);
  }
  for (const auto& [id, revision] : old) {
    batch_.push_back({RecordKey(key, id), std::nullopt});
    head.layout_revision = journal_.revision;
    changed += RecordSuffix(id);
  }
  return changed;
}

absl::Status Transaction::Apply(const Write& write, std::optional<uint64_t> claimed_since) {
  const Address& address = write.address;
  WK_RETURN_IF_ERROR(base_.FindOwner(address.in_world(), address.owner).status());
  const auto known = next_.catalog->find({!address.in_world(), address.owner});
  if (known == next_.catalog->end() && write.records.empty())
    return CheckUnchanged(write, nullptr, claimed_since);
  const OwnerId owner =
      known != next_.catalog->end() ? known->second.id : PutOwner({{}, true, {address.owner}});
  const std::string key = ObjectKey(address, owner);

  WK_ASSIGN_OR_RETURN(const std::optional<Head> stored, base_.ReadHead(key));
  if (stored && stored->name != address.name) {
    return Exists("has the same key as resource \"{}\"; use another name", stored->name);
  }
  const bool exists = stored && !stored->deleted;
  WK_RETURN_IF_ERROR(CheckUnchanged(write, exists ? &*stored : nullptr, claimed_since));

  Head head = stored.value_or(Head());
  std::string changed = ReplaceRecords(key, write, head);
  const bool new_mark =
      write.imported && stored && (head.imported != write.imported || head.edited);
  if (changed.empty() && !new_mark) return absl::OkStatus();

  head.revision = journal_.revision;
  head.name = address.name;
  head.deleted = write.records.empty();
  head.edited = stored && !write.imported;
  if (write.imported) head.imported = write.imported;
  const bool leaves_no_trace = head.deleted && (write.imported || !head.imported);
  batch_.push_back(leaves_no_trace ? Mutation{HeadKey(key), std::nullopt} : head.Encode(key));
  journal_.changes.push_back({key, std::move(changed)});
  if (address.kind == ObjectKind::kColumn) changed_columns_.push_back({owner, address.column});
  return absl::OkStatus();
}

Batch Transaction::Finish(int64_t unix_micros) {
  if (revises()) {
    journal_.unix_micros = unix_micros;
    next_.universe.revision.number = journal_.revision;
    next_.universe.journal_bytes += batch_.emplace_back(journal_.Encode()).value->size();
    if (journal_.request_id != Uuid()) {
      batch_.push_back(Seal(RequestKey(journal_.request_id), journal_.revision, ""));
    }
  }
  if (next_.universe != base_.universe) batch_.push_back(next_.universe.Encode());
  return std::move(batch_);
}

}  // namespace worldkeep
