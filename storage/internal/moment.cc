#include "worldkeep/storage/internal/moment.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"
#include "worldkeep/storage/internal/ledger.h"

namespace worldkeep {
namespace {

// Every object has the first part of one of these.
std::vector<RecordKind> AnchorsOf(ObjectKind kind) {
  if (kind == ObjectKind::kColumn) return {RecordKind::kSurface};
  return {RecordKind::kDocument, RecordKind::kFile};
}

constexpr const char* kNotImported =
    "is not there yet: the world's import or restore has not finished";

// The value of a key at a revision that may be past.
absl::StatusOr<std::optional<Envelope>> GetAt(const Snapshot& snapshot, const std::string& key,
                                              uint64_t revision) {
  auto current = GetSealed(snapshot, key);
  if (current.ok() && *current && (*current)->revision <= revision) return current;
  auto version = ReadVersion(snapshot, key, revision);
  // Damage to what is there now does not reach back to what it replaced.
  if (!current.ok() && version.ok() && !*version) return current;
  return version;
}

// Of one layer, now or at a revision. Fails if there is none and there was a record.
absl::StatusOr<std::optional<Envelope>> GetHead(const Snapshot& snapshot,
                                                const std::string& object_key,
                                                std::optional<uint64_t> revision) {
  auto head = revision ? GetAt(snapshot, HeadKey(object_key), *revision)
                       : GetSealed(snapshot, HeadKey(object_key));
  if (!head.ok() || *head) return head;
  for (const RecordKind kind : AnchorsOf(static_cast<ObjectKind>(object_key[0]))) {
    WK_ASSIGN_OR_RETURN(const auto anchor, GetSealed(snapshot, RecordKey(object_key, {kind})));
    if (anchor && anchor->revision <= revision.value_or(UINT64_MAX)) return Damaged("is missing");
  }
  return head;
}

absl::Status ReadInto(const Moment& moment, Moment::RecordFilter wanted, StoredObject& object) {
  const Address& address = object.address;
  WK_ASSIGN_OR_RETURN(const Owner* owner, moment.FindOwner(address.in_world(), address.owner));
  if (owner == nullptr) return Absent("is absent");
  const std::string key = ListingKey(address);
  WK_ASSIGN_OR_RETURN(std::optional<Head> head, moment.ReadHead(*owner, address.kind, key));
  if (!head && owner->info.incomplete) {
    return absl::UnavailableError(kNotImported);
  }
  if (!head || head->deleted || head->name != address.name) return Absent("is absent");

  const auto reported = [owner](uint64_t revision) { return std::max(revision, owner->since); };
  object.revision = {moment.universe.revision.epoch, reported(head->revision)};
  std::vector<Record> records;
  records.reserve(head->records.size() + 1);
  if (!head->layout.empty() && wanted({RecordKind::kLayout}, reported(head->layout_revision))) {
    records.push_back({{RecordKind::kLayout}, std::move(head->layout)});
  }
  for (const auto& [id, revision] : head->records) {
    if (!wanted(id, reported(revision))) continue;
    WK_ASSIGN_OR_RETURN(std::string payload,
                        moment.ReadRecord(*owner, address.kind, key, id, revision));
    records.push_back({id, std::move(payload)});
  }
  object.records = std::move(records);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<const Owner*> Moment::FindOwner(bool in_world, const std::string& name) const {
  const Owner* owner = catalog->Find(in_world, name);
  if (owner != nullptr && owner->forgotten) {
    return OutOfRange(
        "the earlier history of world \"{}\" has been forgotten; the oldest that is left is "
        "revision {}",
        name, owner->floor);
  }
  if (owner != nullptr || !in_world) return owner;
  return Refused("there is no world \"{}\"{}", Printable(name),
                 past ? fmt::format(" at revision {}", universe.revision.number) : "");
}

absl::StatusOr<std::optional<Head>> Moment::ReadHead(const Owner& owner, ObjectKind kind,
                                                     std::string_view listing_key) const {
  auto envelope = GetHead(*snapshot, ObjectPrefix(kind, owner.id).append(listing_key),
                          past ? std::optional(universe.revision.number) : std::nullopt);
  for (auto base = owner.bases.begin(); envelope.ok() && !*envelope && base != owner.bases.end();
       ++base) {
    envelope =
        GetHead(*snapshot, ObjectPrefix(kind, base->owner).append(listing_key), base->revision);
  }
  if (!envelope.ok()) return At("head", envelope.status());
  if (const std::optional<Envelope>& found = *envelope) return Head::Decode(*found);
  return std::nullopt;
}

absl::StatusOr<std::string> Moment::ReadRecord(const Owner& owner, ObjectKind kind,
                                               std::string_view listing_key, RecordId id,
                                               uint64_t revision) const {
  const OwnerId writer = owner.WriterOf(revision);
  const std::string key = RecordKey(ObjectPrefix(kind, writer).append(listing_key), id);
  auto envelope =
      past || writer != owner.id ? GetAt(*snapshot, key, revision) : GetSealed(*snapshot, key);
  if (!envelope.ok()) return At(id.ToString(), envelope.status());
  std::optional<Envelope>& record = *envelope;
  if (!record) return Damaged("{}: is missing", id.ToString());
  if (record->revision != revision) {
    return Damaged("{}: is of revision {}, not {}", id.ToString(), record->revision, revision);
  }
  return std::move(record->content);
}

bool Moment::IsStillToBeImported(const absl::Status& status) {
  return absl::IsUnavailable(status) && MessageOf(status).ends_with(kNotImported);
}

absl::StatusOr<std::optional<Revision>> Moment::FindCommit(Uuid id) const {
  if (id == Uuid()) return std::nullopt;
  WK_ASSIGN_OR_RETURN(const auto envelope, GetSealed(*snapshot, RequestKey(id)));
  if (!envelope) return std::nullopt;
  return Revision{universe.revision.epoch, envelope->revision};
}

StoredObject Moment::Read(const Address& address) const {
  return Read(address, [](RecordId, uint64_t) { return true; });
}

StoredObject Moment::ReadRevision(const Address& address) const {
  return Read(address, [](RecordId, uint64_t) { return false; });
}

StoredObject Moment::Read(const Address& address, RecordFilter wanted) const {
  StoredObject object{address};
  const absl::Status status = ReadInto(*this, wanted, object);
  if (!status.ok()) object.status = At(address.ToString(), status);
  return object;
}

}  // namespace worldkeep
