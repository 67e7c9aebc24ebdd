#include "storage/history/retention_index.h"

#include "storage/state/pins.h"
#include "util/byte_io.h"
#include "util/errors.h"

namespace worldkeep {

std::optional<uint64_t> RetentionIndex::RetainerOf(std::string_view stored_key, uint64_t from,
                                                   uint64_t until) const {
  const OwnerId id = OwnerOfStoredKey(stored_key);
  const Owner* owner = next_.catalog->Find(id);
  const bool of_object = IsOfObject(stored_key);
  if (owner != nullptr && !owner->info.temporary) {
    if (until > std::max(next_.universe.trimmed_to, of_object ? owner->floor : 0)) return kHistory;
    // A pin lists a world even if it is blind to it.
    if (const auto pin = next_.pins->Seeing(of_object ? id : OwnerId{}, from, until)) return pin;
  }
  const auto fork = of_object ? next_.catalog->ForkReading(id, from, until) : std::nullopt;
  return fork ? std::optional(static_cast<uint64_t>(*fork)) : std::nullopt;
}

bool RetentionIndex::IsRetainer(uint64_t id) const {
  if ((id & kPinBit) != 0) return next_.pins->all().contains(id);
  return id == kHistory || next_.catalog->Find(static_cast<OwnerId>(id)) != nullptr;
}

uint64_t& RetentionIndex::BytesOf(uint64_t retainer) {
  return retainer == kHistory ? next_.universe.history_bytes : next_.universe.pinned_bytes;
}

void RetentionIndex::Enter(std::optional<uint64_t> retainer, std::string_view stored_key,
                           uint64_t from, uint64_t until, uint64_t bytes) {
  if (!retainer) return batch_.push_back({std::string(stored_key), std::nullopt});
  std::string size;
  PutVarint(size, bytes);
  batch_.push_back(Seal(RetentionKey(*retainer, until).append(stored_key), from, size));
  BytesOf(*retainer) += bytes;
}

absl::Status RetentionIndex::Retire(const std::string& key, uint64_t from, uint64_t until) {
  const std::optional<uint64_t> retainer = RetainerOf(key, from, until);
  if (!retainer) return absl::OkStatus();
  absl::StatusOr<std::optional<std::string>> value = next_.snapshot->Get(key);
  // What is lost now is lost in history too, and must not keep it from being written anew.
  if (absl::IsDataLoss(value.status()) || (value.ok() && !*value)) return absl::OkStatus();
  WK_RETURN_IF_ERROR(value.status());
  const std::string version_key = VersionKey(key, until);
  Enter(retainer, version_key, from, until, version_key.size() + (*value)->size());
  batch_.push_back({version_key, *std::move(value)});
  return absl::OkStatus();
}

void RetentionIndex::RetireInPlace(std::string_view key, std::string_view value, uint64_t until) {
  const absl::StatusOr<Envelope> envelope = Unseal(key, std::string(value));
  const uint64_t from = envelope.ok() ? envelope->revision : 0;
  Enter(RetainerOf(key, from, until), key, from, until, key.size() + value.size());
}

void RetentionIndex::Reassign(std::string_view entry_key, std::string_view entry_value) {
  const RetentionEntry place = ParseRetentionKey(entry_key);
  // A damaged entry is taken to be needed from the start.
  const uint64_t from = Unseal(entry_key, std::string(entry_value)).value_or(Envelope()).revision;
  AssignTo(RetainerOf(place.stored_key, from, place.until), entry_key, entry_value);
}

void RetentionIndex::AssignTo(std::optional<uint64_t> retainer, std::string_view entry_key,
                              std::string_view entry_value) {
  const RetentionEntry place = ParseRetentionKey(entry_key);
  const Envelope entry = Unseal(entry_key, std::string(entry_value)).value_or(Envelope());
  const uint64_t bytes = ByteReader(entry.content).Varint();
  BytesOf(place.retainer) -= std::min(BytesOf(place.retainer), bytes);
  batch_.push_back({std::string(entry_key), std::nullopt});
  Enter(retainer, place.stored_key, entry.revision, place.until, bytes);
}

}  // namespace worldkeep
