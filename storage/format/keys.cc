#include "storage/format/keys.h"

#include <xxhash.h>

#include "absl/strings/ascii.h"
#include "records/record_reader.h"
#include "util/byte_io.h"

namespace worldkeep {
namespace {

// With its sign bit flipped, a number sorts by its big-endian bytes.
constexpr uint32_t kSignBit = 0x80000000;

void PutSigned(std::string& key, int32_t number) {
  PutBig(key, static_cast<uint32_t>(number) ^ kSignBit);
}

std::string Hashed(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  std::string key;
  PutBig(key, hash.high64);
  PutBig(key, hash.low64);
  return key;
}

template <class Number>
std::string Numbered(std::string_view space, Number number) {
  std::string key(space);
  PutBig(key, number);
  return key;
}

}  // namespace

std::string OwnerKey(OwnerId id) { return Numbered(kOwnerSpace, static_cast<uint32_t>(id)); }

OwnerId OwnerOfKey(std::string_view owner_or_object_key) {
  return OwnerId{ByteReader(owner_or_object_key.substr(1)).Big<uint32_t>()};
}

std::string JournalKey(uint64_t revision) { return Numbered(kJournalSpace, revision); }

std::string PinKey(uint64_t id) { return Numbered(kPinSpace, id); }

uint64_t NumberOfKey(std::string_view journal_or_pin_key) {
  return ByteReader(journal_or_pin_key.substr(1)).Big<uint64_t>();
}

std::string JobKey(Uuid id) { return std::string(kJobSpace) + id.ToBytes(); }

std::string LeaseKey(LeaseId id) { return Numbered(kLeaseSpace, static_cast<uint64_t>(id)); }

// By the owner's name, since a player can be claimed in a group that has no id yet.
std::string ClaimKey(LeaseId id, const Address& target) {
  return Numbered(kClaimSpace, static_cast<uint64_t>(id)) +
         Hashed(ObjectKey(target, {}) + target.owner);
}

LeaseId LeaseOfKey(std::string_view lease_or_claim_key) {
  return LeaseId{NumberOfKey(lease_or_claim_key)};
}

std::string DefinitionKey(std::string_view identity) {
  return std::string(kDefinitionSpace) + Hashed(identity);
}

std::string NamePrefix(std::string_view name) {
  return std::string(kNameSpace) + Hashed(absl::AsciiStrToLower(std::string(name)));
}

std::string RequestKey(Uuid id) { return std::string(kRequestSpace) + id.ToBytes(); }

std::string ObjectPrefix(ObjectKind kind, OwnerId owner) {
  return Numbered(std::string(1, static_cast<char>(kind)), static_cast<uint32_t>(owner));
}

std::string ObjectKey(const Address& address, OwnerId owner) {
  return ObjectPrefix(address.kind, owner) + ListingKey(address);
}

Address AddressOfKey(std::string_view object_key) {
  return AddressOfListingKey(static_cast<ObjectKind>(object_key[0]),
                             object_key.substr(1 + sizeof(OwnerId)));
}

std::string_view ObjectOfKey(std::string_view key) {
  constexpr size_t kColumnBytes = 10;
  for (const std::string_view space : {kDamagedSpace, kVersionSpace}) {
    if (key.starts_with(space)) key.remove_prefix(1);
  }
  if (key.size() < 2 || (!key.starts_with(kHeadSpace) && !key.starts_with(kRecordSpace))) return {};
  const bool column = static_cast<ObjectKind>(key[1]) == ObjectKind::kColumn;
  const size_t size = 1 + sizeof(OwnerId) + (column ? kColumnBytes : sizeof(Uuid));
  return key.size() > size ? key.substr(1, size) : std::string_view();
}

std::vector<std::string> PrefixesOfWorld(OwnerId world) {
  std::vector<std::string> prefixes;
  for (const std::string_view space : {kHeadSpace, kRecordSpace}) {
    for (const ObjectKind kind : {ObjectKind::kColumn, ObjectKind::kWorldResource})
      prefixes.push_back(std::string(space) + ObjectPrefix(kind, world));
  }
  return prefixes;
}

std::string VersionKey(std::string_view key, uint64_t until) {
  return Numbered(std::string(kVersionSpace).append(key), until);
}

bool IsOfObject(std::string_view key) {
  return !key.substr(key.starts_with(kVersionSpace) ? 1 : 0).starts_with(kOwnerSpace);
}

OwnerId OwnerOfStoredKey(std::string_view key) {
  if (key.starts_with(kVersionSpace)) key.remove_prefix(1);
  if (key.starts_with(kNameSpace)) key.remove_prefix(sizeof(XXH128_hash_t));
  return OwnerOfKey(IsOfObject(key) ? key.substr(1) : key);
}

std::string RetentionKey(uint64_t retainer, uint64_t until) {
  return Numbered(Numbered(kRetentionSpace, retainer), until);
}

RetentionEntry ParseRetentionKey(std::string_view key) {
  ByteReader reader(key.substr(kRetentionSpace.size()));
  return {reader.Big<uint64_t>(), reader.Big<uint64_t>(), reader.rest()};
}

std::string HeadKey(std::string_view object_key) {
  return std::string(kHeadSpace).append(object_key);
}

std::string RecordSuffix(RecordId id) {
  std::string suffix(1, static_cast<char>(id.kind));
  PutSigned(suffix, id.section);
  PutBig(suffix, id.part);
  return suffix;
}

std::string RecordKey(std::string_view object_key, RecordId id) {
  return std::string(kRecordSpace).append(object_key).append(RecordSuffix(id));
}

RecordId RecordOfKey(std::string_view record_key) {
  ByteReader suffix(record_key.substr(record_key.size() - kRecordSuffixBytes));
  return {RecordKind{suffix.Big<uint8_t>()},
          static_cast<int32_t>(suffix.Big<uint32_t>() ^ kSignBit), suffix.Big<uint16_t>()};
}

std::string KeyAfter(std::string_view prefix) {
  std::string key(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  key.back() = static_cast<char>(key.back() + 1);
  return key;
}

}  // namespace worldkeep
