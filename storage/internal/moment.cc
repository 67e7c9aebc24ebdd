#include "worldkeep/storage/internal/moment.h"

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep {
namespace {

// Every object has the first part of one of these.
std::vector<RecordKind> AnchorsOf(ObjectKind kind) {
  if (kind == ObjectKind::kColumn) return {RecordKind::kSurface};
  return {RecordKind::kDocument, RecordKind::kFile};
}

constexpr const char* kNotImported = "is not there yet: the world's import has not finished";

absl::Status ReadInto(const Moment& moment, Moment::RecordFilter wanted, StoredObject& object) {
  const Address& address = object.address;
  WK_ASSIGN_OR_RETURN(const Owner* owner, moment.FindOwner(address.in_world(), address.owner));
  if (owner == nullptr) return Absent("is absent");
  const std::string key = ObjectKey(address, owner->id);
  WK_ASSIGN_OR_RETURN(std::optional<Head> head, moment.ReadHead(key));
  if (!head && owner->info.incomplete) {
    return absl::UnavailableError(kNotImported);
  }
  if (!head || head->deleted || head->name != address.name) return Absent("is absent");

  object.revision = {moment.universe.revision.epoch, head->revision};
  std::vector<Record> records;
  records.reserve(head->records.size() + 1);
  if (!head->layout.empty() && wanted({RecordKind::kLayout}, head->layout_revision)) {
    records.push_back({{RecordKind::kLayout}, std::move(head->layout)});
  }
  for (const auto& [id, revision] : head->records) {
    if (!wanted(id, revision)) continue;
    WK_ASSIGN_OR_RETURN(std::string payload, moment.ReadRecord(key, id, revision));
    records.push_back({id, std::move(payload)});
  }
  object.records = std::move(records);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<const Owner*> Moment::FindOwner(bool in_world, const std::string& name) const {
  const auto found = catalog->find({!in_world, name});
  if (found != catalog->end()) return &found->second;
  if (in_world) return Refused("there is no world \"{}\"", Printable(name));
  return nullptr;
}

absl::StatusOr<std::optional<Head>> Moment::ReadHead(std::string_view object_key) const {
  const auto envelope = GetSealed(*snapshot, HeadKey(object_key));
  if (!envelope.ok()) return At("head", envelope.status());
  if (const std::optional<Envelope>& found = *envelope) return Head::Decode(*found);
  for (const RecordKind kind : AnchorsOf(AddressOfKey(object_key).kind)) {
    WK_ASSIGN_OR_RETURN(const auto anchor, snapshot->Get(RecordKey(object_key, {kind})));
    if (anchor) return Damaged("head: is missing");
  }
  return std::nullopt;
}

absl::StatusOr<std::string> Moment::ReadRecord(std::string_view object_key, RecordId id,
                                               uint64_t revision) const {
  auto envelope = GetSealed(*snapshot, RecordKey(object_key, id));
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
