#include "storage/commit/transaction.h"

#include <algorithm>

#include "records/packing.h"
#include "storage/commit/name_index.h"
#include "util/errors.h"

namespace worldkeep {

Transaction::Transaction(const UniverseState& base, WallTime time) : base_(base), next_(base) {
  journal_.time = time;
  journal_.revision = base.universe.revision.number + 1;
}

void Transaction::Sign(std::string author, Uuid request_id) {
  journal_.author = std::move(author);
  journal_.request_id = request_id;
}

void Transaction::Note(const std::string& event) {
  constexpr size_t kLongest = 1000;
  if (journal_.event.size() < kLongest)
    journal_.event += (journal_.event.empty() ? "" : "; ") + event;
}

absl::StatusOr<const Owner*> Transaction::PutOwner(Owner owner) {
  if (owner.id == OwnerId{}) {
    owner.info.id = ++next_.universe.last_owner_id;
    owner.id = OwnerId{owner.info.id};
    owner.created = owner.since = revision();
  } else if (owner.written < revision()) {
    WK_RETURN_IF_ERROR(retention().Retire(OwnerKey(owner.id), owner.written, revision()));
  }
  owner.written = revision();
  journal_.owners.push_back(owner.id);
  AmendOwner(std::move(owner));
  return next_.catalog->Find(journal_.owners.back());
}

void Transaction::AmendOwner(Owner owner) {
  batch_.push_back(owner.Encode());
  Edit(next_.catalog).Put(std::move(owner));
}

absl::Status Transaction::CheckUnchanged(const Write& write, std::optional<uint64_t> current,
                                         std::optional<uint64_t> claimed_since) const {
  const Revision now = base_.universe.revision;
  if (write.read == Revision()) {
    if (!current) return absl::OkStatus();
    return Aborted("exists, at revision {}; load it and name that revision", *current);
  }
  if (write.read.epoch != now.epoch || write.read.number > now.number) {
    return Aborted("revision {} is not one of this universe; load it again", write.read.number);
  }
  if (claimed_since && write.read.number >= *claimed_since) return absl::OkStatus();
  if (!current) return Aborted("is absent; name no revision to create it");
  if (*current <= write.read.number) return absl::OkStatus();
  return Aborted("changed at revision {}, after the {} that was read; load it again", *current,
                 write.read.number);
}

absl::Status Transaction::KeepDamaged(const std::string& key) {
  absl::StatusOr<std::optional<std::string>> value = base_.snapshot->Get(key);
  if (!value.ok()) return absl::IsDataLoss(value.status()) ? absl::OkStatus() : value.status();
  if (*value)
    batch_.push_back({std::string(kDamagedSpace) + VersionKey(key, revision()), *std::move(value)});
  return absl::OkStatus();
}

absl::StatusOr<Head> Transaction::HeadOfRecoverable(const Owner& owner, const Address& address) {
  const std::string key = ObjectKey(address, owner.id);
  WK_RETURN_IF_ERROR(KeepDamaged(HeadKey(key)));
  Head head;
  head.name = address.name;
  head.revision = owner.created;
  const std::string prefix = std::string(kRecordSpace) + key;
  WK_RETURN_IF_ERROR(base_.snapshot->Scan(
      prefix, KeyAfter(prefix), [&](std::string_view stored, std::string_view value) {
        const absl::StatusOr<Envelope> record = Unseal(stored, std::string(value));
        head.revision = std::max(head.revision, head.records[RecordOfKey(stored)] =
                                                    record.ok() ? record->revision : owner.created);
        return true;
      }));
  return head;
}

absl::StatusOr<std::string> Transaction::ReplaceRecords(const Owner& owner, const Write& write,
                                                        Head& head) {
  const std::string key = ObjectKey(write.address, owner.id);
  const std::string listing_key = ListingKey(write.address);
  // A fork's head may list records of its ancestors, which stay as they are.
  const auto retire = [&](RecordId id, uint64_t written) {
    return owner.WriterOf(written) == owner.id
               ? retention().Retire(RecordKey(key, id), written, revision())
               : absl::OkStatus();
  };
  // This comes mostly from the cache, which a repair must not trust.
  const bool unchecked = !head.layout.empty() && head.readability == Readability::kUnknown;
  const auto is_given = [&write](RecordId id, uint64_t) {
    return !std::ranges::binary_search(write.kept, id);
  };
  // Reading and comparing keep other commits waiting, so they are mostly done beforehand.
  const bool compared = write.compared == std::max(head.revision, owner.since);
  const bool was_read = compared && !write.restores;
  StoredObject current = was_read || head.records.empty() || (write.restores && !unchecked)
                             ? StoredObject()
                             : base_.Read(write.address, is_given);
  if (current.converted && !write.restores && SameContent(current.records, write.records))
    return "";
  // Readers have the converted records, so none of the stored ones may pass for what they have.
  const auto is_same = [&](RecordId id, std::string_view stored, std::string_view payload) {
    return compared ? write.same.contains(id) : !current.converted && SamePayloads(stored, payload);
  };
  std::vector<Record> whole;
  if (!write.restores && !current.converted) whole = std::move(current.records);
  head.readability = write.readability;
  const auto read = [&](RecordId id, uint64_t written) -> absl::StatusOr<std::string> {
    const auto found = std::ranges::lower_bound(whole, id, {}, &Record::id);
    if (found != whole.end() && found->id == id) return std::move(found->payload);
    return base_.ReadRecord(owner, write.address.kind, listing_key, id, written);
  };
  std::string changed;
  auto old = std::exchange(head.records, {});
  for (const RecordId id : write.kept) head.records.insert(old.extract(id));
  if (write.records.empty()) head.layout.clear();
  for (const auto& [id, payload] : write.records) {
    if (id.kind == RecordKind::kLayout) {
      if (!head.layout.empty() && is_same(id, head.layout, payload)) continue;
      head.layout = payload;
      head.layout_revision = revision();
    } else {
      if (const auto before = old.extract(id)) {
        // A record that cannot be read counts as different, so writing an object repairs it.
        const auto stored = was_read ? std::string() : read(id, before.mapped());
        if (stored.ok() && is_same(id, *stored, payload)) {
          head.records[id] = before.mapped();
          continue;
        }
        if (absl::IsDataLoss(stored.status())) WK_RETURN_IF_ERROR(KeepDamaged(RecordKey(key, id)));
        WK_RETURN_IF_ERROR(retire(id, before.mapped()));
      }
      head.records[id] = revision();
      batch_.push_back(Seal(RecordKey(key, id), revision(), payload));
    }
    changed += RecordSuffix(id);
  }
  for (const auto& [id, written] : old) {
    WK_RETURN_IF_ERROR(retire(id, written));
    if (owner.WriterOf(written) == owner.id) batch_.push_back({RecordKey(key, id), std::nullopt});
    head.layout_revision = revision();
    changed += RecordSuffix(id);
  }
  return changed;
}

absl::Status Transaction::Apply(const Write& write, std::optional<uint64_t> claimed_since) {
  const Address& address = write.address;
  WK_ASSIGN_OR_RETURN(const Owner* owner, next_.FindOwner(address.in_world(), address.owner));
  if (owner == nullptr) {
    if (write.records.empty() && !write.edited)
      return CheckUnchanged(write, std::nullopt, claimed_since);
    if (next_.catalog->groups() >= kMaxGroups)
      return FailedPrecondition("the limit of {} groups is reached", kMaxGroups);
    WK_ASSIGN_OR_RETURN(owner, PutOwner({.is_group = true,
                                         .info = {address.owner},
                                         .names_since = revision(),
                                         .occupied = !write.records.empty()}));
  }

  absl::StatusOr<std::optional<Head>> read =
      base_.ReadHead(*owner, address.kind, ListingKey(address));
  // Nothing is generated over damage, but it can be replaced on purpose.
  const bool repairs = absl::IsDataLoss(read.status()) && write.restores;
  if (repairs) read = HeadOfRecoverable(*owner, address);
  WK_ASSIGN_OR_RETURN(const std::optional<Head> stored, std::move(read));
  if (stored && stored->name != address.name) {
    return Exists("has the same key as resource \"{}\"; use another name", stored->name);
  }
  const bool exists = stored && !stored->deleted;
  if (!repairs)
    WK_RETURN_IF_ERROR(CheckUnchanged(
        write, exists ? std::optional(std::max(stored->revision, owner->since)) : std::nullopt,
        claimed_since));

  Head head = stored.value_or(Head());
  // Any other write removes the mark on an object that no import could read.
  const bool unmarks = head.never_read() && head.imported != write.imported;
  if (unmarks) head.imported.reset();
  const bool known = exists || head.imported;
  WK_ASSIGN_OR_RETURN(std::string changed, ReplaceRecords(*owner, write, head));
  const bool new_mark = write.imported && (known || write.edited) &&
                        (head.imported != write.imported || head.edited != write.edited);
  if (changed.empty() && !new_mark && !repairs && !unmarks) return absl::OkStatus();

  const std::string key = ObjectKey(address, owner->id);
  if (stored && owner->WriterOf(stored->revision) == owner->id)
    WK_RETURN_IF_ERROR(retention().Retire(HeadKey(key), stored->revision, revision()));
  head.delivery_age = write.delivery ? head.delivery_age + revision() - head.revision : 0;
  head.revision = revision();
  head.name = address.name;
  head.deleted = write.records.empty();
  head.edited = write.edited || (known && !write.imported);
  if (write.imported) head.imported = write.imported;
  if (head.deleted && !head.edited) head.imported.reset();  // it is gone from the save too
  const bool leaves_no_trace = head.deleted && !head.imported && owner->bases.empty();
  batch_.push_back(leaves_no_trace ? Mutation{HeadKey(key), std::nullopt} : head.Encode(key));
  journal_.changes.push_back({key, std::move(changed),
                              head.deleted ? Effect::kRemoved
                              : exists     ? Effect::kChanged
                                           : Effect::kAdded,
                              address.name});
  if (address.kind == ObjectKind::kColumn) changed_columns_.push_back({owner->id, address.column});
  if (address.kind == ObjectKind::kPlayer)
    WK_RETURN_IF_ERROR(IndexName(*this, *owner, write, exists));
  if (leaves_no_trace && owner->occupied) {
    Owner group = *owner;
    group.occupied = false;
    AmendOwner(std::move(group));
  }
  return absl::OkStatus();
}

Batch Transaction::Finish() {
  if (revises()) {
    next_.universe.revision.number = revision();
    next_.universe.stopwatch = next_.universe.stopwatch.At(time());
    journal_.elapsed = next_.universe.stopwatch.elapsed;
    next_.universe.history_bytes += batch_.emplace_back(journal_.Encode()).value->size();
    if (journal_.request_id != Uuid()) {
      batch_.push_back(Seal(RequestKey(journal_.request_id), journal_.revision, ""));
    }
  }
  if (next_.universe != base_.universe) batch_.push_back(next_.universe.Encode());
  return std::move(batch_);
}

}  // namespace worldkeep
