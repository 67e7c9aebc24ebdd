// The keys of the engine. Each starts with the byte of its space; docs/formats.md has the layouts.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "records/lease_calls.h"
#include "records/records.h"

namespace worldkeep {

// The id of a world or a group.
enum class OwnerId : uint32_t {};

inline constexpr std::string_view kUniverseKey = "U";
inline constexpr std::string_view kOutcomesKey = "W";
inline constexpr std::string_view kCopyingKey = "!";  // is there while a transfer is unfinished
inline constexpr std::string_view kOwnerSpace = "O";
inline constexpr std::string_view kHeadSpace = "H";
inline constexpr std::string_view kRecordSpace = "R";
inline constexpr std::string_view kJournalSpace = "J";
inline constexpr std::string_view kRequestSpace = "Q";
inline constexpr std::string_view kLeaseSpace = "L";
inline constexpr std::string_view kClaimSpace = "C";
inline constexpr std::string_view kDefinitionSpace = "D";
inline constexpr std::string_view kTokenSpace = "T";
inline constexpr std::string_view kNameSpace = "N";

inline constexpr std::string_view kVersionSpace = "V";
inline constexpr std::string_view kRetentionSpace = "K";
inline constexpr std::string_view kPinSpace = "P";
inline constexpr std::string_view kJobSpace = "B";
inline constexpr std::string_view kDamagedSpace = "X";

inline constexpr size_t kRecordSuffixBytes = 7;

std::string OwnerKey(OwnerId id);
OwnerId OwnerOfKey(std::string_view owner_or_object_key);
std::string JournalKey(uint64_t revision);
std::string PinKey(uint64_t id);
uint64_t NumberOfKey(std::string_view journal_or_pin_key);
std::string JobKey(Uuid id);
std::string RequestKey(Uuid id);
std::string LeaseKey(LeaseId id);
std::string ClaimKey(LeaseId id, const Address& target);
LeaseId LeaseOfKey(std::string_view lease_or_claim_key);
std::string DefinitionKey(std::string_view identity);

// A player's entry in the index of names has this, and then the player's object key. The case of
// ASCII letters does not count.
std::string NamePrefix(std::string_view name);

// An object key has no space. It starts with this, for all objects of one kind and owner.
std::string ObjectPrefix(ObjectKind kind, OwnerId owner);
std::string ObjectKey(const Address& address, OwnerId owner);

// The inverse, less the owner's name and a resource's name, which keys do not hold.
Address AddressOfKey(std::string_view object_key);

std::string HeadKey(std::string_view object_key);
std::string RecordSuffix(RecordId id);
std::string RecordKey(std::string_view object_key, RecordId id);
RecordId RecordOfKey(std::string_view record_key);

// The object key within that of a head, a record or a version of one, or within its start. Empty
// for any other.
std::string_view ObjectOfKey(std::string_view key);
// Of all its heads and records, in order.
std::vector<std::string> PrefixesOfWorld(OwnerId world);

// Where the value of an owner's, a head's, a record's or a name's key is kept once a revision has
// replaced it.
std::string VersionKey(std::string_view key, uint64_t until);
// These two take such a key, or that of one of its versions.
OwnerId OwnerOfStoredKey(std::string_view key);
bool IsOfObject(std::string_view key);

// An entry of the retention index has this and then the key under which its version is stored.
std::string RetentionKey(uint64_t retainer, uint64_t until);
struct RetentionEntry {
  uint64_t retainer;
  uint64_t until;
  std::string_view stored_key;
};
RetentionEntry ParseRetentionKey(std::string_view key);

// The first key beyond all that start with `prefix`.
std::string KeyAfter(std::string_view prefix);

}  // namespace worldkeep
