#include "worldkeep/storage/internal/keys.h"

#include <xxhash.h>

#include "worldkeep/codecs/internal/byte_io.h"

namespace worldkeep {
namespace {

// With its sign bit flipped, a number sorts by its big-endian bytes.
constexpr uint32_t kSignBit = 0x80000000;

void PutSigned(std::string& key, int32_t number) {
  PutBig(key, static_cast<uint32_t>(number) ^ kSignBit);
}

int32_t ReadSigned(ByteReader& key) { return static_cast<int32_t>(key.Big<uint32_t>() ^ kSignBit); }

std::string Hashed(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  std::string key;
  PutBig(key, hash.high64);
  PutBig(key, hash.low64);
  return key;
}

std::string Numbered(std::string_view space, uint64_t number) {
  std::string key(space);
  PutBig(key, number);
  return key;
}

}  // namespace

std::string OwnerKey(OwnerId id) {
  std::string key(kOwnerSpace);
  PutBig(key, static_cast<uint32_t>(id));
  return key;
}

OwnerId OwnerOfKey(std::string_view key) {
  return OwnerId{ByteReader(key.substr(kOwnerSpace.size())).Big<uint32_t>()};
}

std::string JournalKey(uint64_t revision) { return Numbered(kJournalSpace, revision); }

uint64_t RevisionOfKey(std::string_view journal_key) {
  return ByteReader(journal_key.substr(kJournalSpace.size())).Big<uint64_t>();
}

std::string LeaseKey(LeaseId id) { return Numbered(kLeaseSpace, static_cast<uint64_t>(id)); }

// By the owner's name, since a player can be claimed in a group that has no id yet.
std::string ClaimKey(LeaseId id, const Address& target) {
  return Numbered(kClaimSpace, static_cast<uint64_t>(id)) +
         Hashed(ObjectKey(target, {}) + target.owner);
}

LeaseId LeaseOfKey(std::string_view lease_or_claim_key) {
  return LeaseId{ByteReader(lease_or_claim_key.substr(kLeaseSpace.size())).Big<uint64_t>()};
}

std::string DefinitionKey(std::string_view identity) {
  return std::string(kDefinitionSpace) + Hashed(identity);
}

std::string RequestKey(Uuid id) { return std::string(kRequestSpace) + id.ToBytes(); }

std::string ObjectPrefix(ObjectKind kind, OwnerId owner) {
  std::string key(1, static_cast<char>(kind));
  PutBig(key, static_cast<uint32_t>(owner));
  return key;
}

std::string ObjectKey(const Address& address, OwnerId owner) {
  std::string key = ObjectPrefix(address.kind, owner);
  if (address.kind == ObjectKind::kColumn) {
    PutSigned(key, address.column.x >> 5);
    PutSigned(key, address.column.z >> 5);
    PutBig(key, static_cast<uint16_t>(IndexInMap(address.column.x, address.column.z)));
  } else if (address.kind == ObjectKind::kPlayer) {
    key += address.player.ToBytes();
  } else {
    key += Hashed(address.name);
  }
  return key;
}

Address AddressOfKey(std::string_view object_key) {
  ByteReader key(object_key);
  Address address{static_cast<ObjectKind>(key.Big<uint8_t>()), {}};
  key.Take(sizeof(OwnerId));
  if (address.kind == ObjectKind::kPlayer) address.player = Uuid::FromBytes(key.rest());
  if (address.kind == ObjectKind::kColumn) {
    const ColumnPos region{ReadSigned(key), ReadSigned(key)};
    const BlockPos column = BlockInColumn(region, key.Big<uint16_t>());  // regions are 32 wide too
    address.column = {column.x, column.z};
  }
  return address;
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

std::string KeyAfter(std::string_view prefix) {
  std::string key(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  key.back() = static_cast<char>(key.back() + 1);
  return key;
}

}  // namespace worldkeep
