#include "storage/state/universe_state.h"

#include <ranges>

#include "games/column_rules.h"
#include "storage/state/object_cache.h"
#include "util/errors.h"
#include "util/fault_point.h"
#include "util/text.h"

namespace worldkeep {
namespace {

// Every object has the first part of one of these.
std::vector<RecordKind> AnchorsOf(ObjectKind kind) {
  if (kind == ObjectKind::kColumn) return {RecordKind::kSurface};
  return {RecordKind::kDocument, RecordKind::kFile};
}

// The value of a key at a revision that may be past.
absl::StatusOr<std::optional<Envelope>> GetAt(const EngineSnapshot& snapshot,
                                              const std::string& key, uint64_t revision) {
  auto current = GetSealed(snapshot, key);
  if (current.ok() && *current && (*current)->revision <= revision) return current;
  auto version = ReadVersion(snapshot, key, revision);
  // Damage to what is there now does not reach back to what it replaced.
  if (!current.ok() && version.ok() && !*version) return current;
  return version;
}

// Of one layer, now or at a revision. Fails if there is none and there was a record.
absl::StatusOr<std::optional<Envelope>> GetHead(const EngineSnapshot& snapshot,
                                                const std::string& object_key,
                                                std::optional<uint64_t> revision) {
  auto head = revision ? GetAt(snapshot, HeadKey(object_key), *revision)
                       : GetSealed(snapshot, HeadKey(object_key));
  if (!head.ok() || *head) return head;
  for (const RecordKind kind : AnchorsOf(static_cast<ObjectKind>(object_key[0]))) {
    WK_ASSIGN_OR_RETURN(const auto anchor, GetSealed(snapshot, RecordKey(object_key, {kind})));
    if (anchor && anchor->revision <= revision.value_or(UINT64_MAX)) return DataLoss("is missing");
  }
  return head;
}

bool IsInView(const UniverseState& state, const Owner& owner) {
  return state.view && state.view->owners.contains(owner.id);
}

// The head that the object had before it was edited in worldkeep, if it was; or else `sealed`.
absl::StatusOr<std::optional<Envelope>> HeadOfGame(const UniverseState& state,
                                                   const std::string& key, const Envelope& sealed) {
  WK_ASSIGN_OR_RETURN(const Head head, Head::Decode(sealed));
  if (!head.edited || !head.imported || head.never_read()) return sealed;
  const std::vector<uint64_t>& bases = state.view->point.bases;
  for (const auto& base : std::views::reverse(bases)) {
    WK_ASSIGN_OR_RETURN(const auto earlier, GetHead(*state.snapshot, key, base));
    if (!earlier) continue;
    WK_ASSIGN_OR_RETURN(const Head was, Head::Decode(*earlier));
    if (!was.edited && was.imported == head.imported) return earlier;
  }
  return sealed;
}

// Of the owner's own layer, or else of the nearest that it was forked from.
absl::StatusOr<std::optional<Envelope>> FindHead(const UniverseState& state, const Owner& owner,
                                                 ObjectKind kind, std::string_view listing_key) {
  auto envelope =
      GetHead(*state.snapshot, ObjectPrefix(kind, owner.id).append(listing_key),
              state.past ? std::optional(state.universe.revision.number) : std::nullopt);
  if (envelope.ok() && *envelope && IsInView(state, owner))
    envelope =
        HeadOfGame(state, ObjectPrefix(kind, owner.id).append(listing_key), envelope->value());
  for (auto base = owner.bases.begin(); envelope.ok() && !*envelope && base != owner.bases.end();
       ++base) {
    envelope = GetHead(*state.snapshot, ObjectPrefix(kind, base->owner).append(listing_key),
                       base->revision);
  }
  if (!envelope.ok()) return At("head", envelope.status());
  return envelope;
}

// Null unless `known` has that record as of that revision.
const std::string* PayloadIn(const CachedObject* known, RecordId id, uint64_t revision) {
  if (known == nullptr || known->converted) return nullptr;
  const auto found = std::ranges::lower_bound(known->records, id, {}, &Record::id);
  return found != known->records.end() && found->id == id &&
                 known->revisions[found - known->records.begin()] == revision
             ? &found->payload
             : nullptr;
}

// Makes the whole of a column that format 1 stored what this release would have stored.
void Convert(CachedObject& read) {
  StoredObject column{{}, {}, {}, std::move(read.records)};
  games::ConvertStored(column);
  read.records = std::move(column.records);
  read.readability = column.readability;
  read.converted = column.converted;
  if (read.converted) read.revisions.assign(read.records.size(), read.revision);
}

// Without `wanted`, only the revision is read.
absl::Status ReadInto(const UniverseState& state, const UniverseState::RecordFilter* wanted,
                      UniverseState::NotYet not_yet, StoredObject& object) {
  const Address& address = object.address;
  WK_ASSIGN_OR_RETURN(const Owner* owner, state.FindOwner(address.in_world(), address.owner));
  if (owner == nullptr) return NotFound("is absent");
  const std::string key = ListingKey(address);
  WK_ASSIGN_OR_RETURN(const std::optional<Envelope> sealed,
                      FindHead(state, *owner, address.kind, key));
  if (!sealed && owner->info.incomplete && not_yet == UniverseState::NotYet::kUnavailable)
    return Unavailable("is not there yet: the world's import or restore has not finished");
  if (!sealed && IsInView(state, *owner) && state.view->point.partial && !address.is_resource())
    return DataLoss("is not known: the save looked incomplete when it was imported");
  if (!sealed) return NotFound("is absent");
  const auto reported = [owner](uint64_t revision) { return std::max(revision, owner->since); };
  const Revision revision{state.universe.revision.epoch, reported(sealed->revision)};

  // Tools read the past, and all of it: they would only empty the cache, and `verify` must not
  // trust it.
  const std::string object_key = ObjectPrefix(address.kind, owner->id).append(key);
  const std::shared_ptr<const CachedObject> known =
      state.past ? nullptr : state.cache->Find(object_key);
  const auto is_wanted = [&](RecordId id, uint64_t written) {
    return wanted != nullptr && (*wanted)(id, reported(written));
  };
  const auto take = [&](const CachedObject& whole) {
    object.revision = revision;
    object.readability = whole.readability;
    object.converted = whole.converted;
    object.records.reserve(whole.records.size());
    for (size_t i = 0; i < whole.records.size(); ++i) {
      if (is_wanted(whole.records[i].id, whole.revisions[i]))
        object.records.push_back(whole.records[i]);
    }
    return absl::OkStatus();
  };
  if (known && known->revision == sealed->revision && known->name == address.name)
    return take(*known);

  WK_ASSIGN_OR_RETURN(Head head, Head::Decode(*sealed));
  if (head.never_read()) return DataLoss("is not known: the import could not read it in the save");
  if (head.deleted || head.name != address.name) return NotFound("is absent");
  object.revision = revision;
  // Only all of its records tell whether they have to be converted.
  const bool unchecked = wanted != nullptr && address.kind == ObjectKind::kColumn &&
                         head.readability == Readability::kUnknown;
  const size_t count = head.records.size() + (head.layout.empty() ? 0 : 1);
  CachedObject read{head.revision, address.name, {}, {}, head.readability};
  read.records.reserve(count);
  read.revisions.reserve(count);
  if (!head.layout.empty() &&
      (unchecked || is_wanted({RecordKind::kLayout}, head.layout_revision))) {
    read.records.push_back({{RecordKind::kLayout}, std::move(head.layout)});
    read.revisions.push_back(head.layout_revision);
  }
  for (const auto& [id, written] : head.records) {
    if (!unchecked && !is_wanted(id, written)) continue;
    const std::string* cached = PayloadIn(known.get(), id, written);
    WK_ASSIGN_OR_RETURN(
        std::string payload,
        cached != nullptr ? *cached : state.ReadRecord(*owner, address.kind, key, id, written));
    read.records.push_back({id, std::move(payload)});
    read.revisions.push_back(written);
  }
  const bool whole = read.records.size() == count;
  if (unchecked) Convert(read);
  if (!state.past && whole && (known || state.cache->WantsAnother()))
    state.cache->Put(object_key, std::make_shared<const CachedObject>(read));
  if (unchecked) return take(read);
  object.readability = read.readability;
  object.records = std::move(read.records);
  return absl::OkStatus();
}

StoredObject ReadObject(const UniverseState& state, const Address& address,
                        const UniverseState::RecordFilter* wanted, UniverseState::NotYet not_yet) {
  StoredObject object{address};
  const absl::Status status = ReadInto(state, wanted, not_yet, object);
  if (!status.ok()) object.status = At(address.ToString(), status);
  return object;
}

}  // namespace

absl::StatusOr<const Owner*> UniverseState::FindOwner(bool in_world,
                                                      const std::string& name) const {
  const Owner* owner = catalog->Find(in_world, name);
  if (owner != nullptr) WK_RETURN_IF_ERROR(owner->unreadable);
  if (owner != nullptr || !in_world) return owner;
  return FailedPrecondition("there is no world \"{}\"{}", Printable(name),
                            past ? fmt::format(" at revision {}", universe.revision.number) : "");
}

absl::StatusOr<std::optional<Head>> UniverseState::ReadHead(const Owner& owner, ObjectKind kind,
                                                            std::string_view listing_key) const {
  WK_ASSIGN_OR_RETURN(const std::optional<Envelope> sealed,
                      FindHead(*this, owner, kind, listing_key));
  if (sealed) return Head::Decode(*sealed);
  return std::nullopt;
}

absl::StatusOr<std::string> UniverseState::ReadRecord(const Owner& owner, ObjectKind kind,
                                                      std::string_view listing_key, RecordId id,
                                                      uint64_t revision) const {
  const OwnerId writer = owner.WriterOf(revision);
  const std::string key = RecordKey(ObjectPrefix(kind, writer).append(listing_key), id);
  auto envelope =
      past || writer != owner.id ? GetAt(*snapshot, key, revision) : GetSealed(*snapshot, key);
  if (!envelope.ok()) return At(id.ToString(), envelope.status());
  std::optional<Envelope>& record = *envelope;
  if (!record) return DataLoss("{}: is missing", id.ToString());
  if (record->revision != revision) {
    return DataLoss("{}: is of revision {}, not {}", id.ToString(), record->revision, revision);
  }
  return std::move(record->content);
}

void UniverseState::ReadAhead(size_t count, absl::FunctionRef<Address(size_t)> address_at) const {
  if (count < 2) return;
  snapshot->ReadAhead([&] {
    std::vector<std::string> keys;
    for (size_t i = 0; i < count; ++i) {
      const Address address = address_at(i);
      const Owner* owner = catalog->Find(address.in_world(), address.owner);
      if (owner == nullptr || address.kind == ObjectKind::kWorld) continue;
      keys.push_back(HeadKey(ObjectKey(address, owner->id)));
      for (const Layer& base : owner->bases)
        keys.push_back(HeadKey(ObjectKey(address, base.owner)));
    }
    return keys;
  });
}

absl::StatusOr<std::optional<Revision>> UniverseState::FindCommit(Uuid id) const {
  FaultPoint("find-commit", &id);
  if (id == Uuid()) return std::nullopt;
  WK_ASSIGN_OR_RETURN(const auto envelope, GetSealed(*snapshot, RequestKey(id)));
  if (!envelope) return std::nullopt;
  return Revision{universe.revision.epoch, envelope->revision};
}

StoredObject UniverseState::Read(const Address& address, NotYet not_yet) const {
  const auto all = [](RecordId, uint64_t) { return true; };
  return Read(address, all, not_yet);
}

StoredObject UniverseState::ReadRevision(const Address& address) const {
  return ReadObject(*this, address, nullptr, NotYet::kUnavailable);
}

StoredObject UniverseState::Read(const Address& address, RecordFilter wanted,
                                 NotYet not_yet) const {
  return ReadObject(*this, address, &wanted, not_yet);
}

}  // namespace worldkeep
