// A part of a universe, and walking it in one or two states at once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "worldkeep/chunks/internal/record_reader.h"

namespace worldkeep {

// All that it names; with nothing named, all worlds that are not temporary and all groups.
struct Scope {
  std::string world{};           // its columns and resources
  std::optional<Area> area{};    // narrows the world to these columns
  std::string group{};           // its players and resources
  std::optional<Uuid> player{};  // narrows the group to this player

  bool is_everything() const { return world.empty() && group.empty(); }
  bool Contains(const Address& address) const;
  absl::Status Check() const;

  // Which of the universe's it has. A group need not exist.
  std::vector<std::string> WorldsOf(const UniverseInfo& universe) const;
  std::vector<std::string> GroupsOf(const UniverseInfo& universe) const;

  friend bool operator==(const Scope&, const Scope&) = default;
};

// The objects of one kind and owner that lie in a scope.
struct ScopePart {
  ListRequest list;
  std::optional<Address> only{};

  static ScopePart Of(const Address& address) { return {{address.kind, address.owner}, address}; }
};

// By kind, and then by owner.
std::vector<ScopePart> PartsOf(const Scope& scope, const std::vector<std::string>& worlds,
                               const std::vector<std::string>& groups);

// An object in two listings. Either may lack it, or have it as deleted.
struct ListedPair {
  Address address;
  std::optional<ListedObject> then{};
  std::optional<ListedObject> now{};

  bool was_there() const { return then && !then->deleted; }
  bool is_there() const { return now && !now->deleted; }
  // Whether the listings alone show that it is the same in both.
  bool unchanged() const;
};

// Visits, in the order of listing, what either reader has of the part. A null reader has nothing.
absl::Status ListPairs(RecordReader* then, RecordReader* now, const ScopePart& part,
                       std::vector<std::string>& gaps,
                       const std::function<absl::Status(const ListedPair&)>& visit);

// The reader, or null if the part is of a world that `universe` lacks.
RecordReader* IfItHas(RecordReader* reader, const UniverseInfo& universe, const ScopePart& part);

// Visits the objects of the part that may differ, as each reader loads them.
absl::Status LoadDiffering(
    RecordReader* then, RecordReader* now, const ScopePart& part, std::vector<std::string>& gaps,
    const std::function<absl::Status(const StoredObject& then, const StoredObject& now)>& visit);

// As LoadEach. With a null reader each is absent.
absl::StatusOr<std::vector<StoredObject>> LoadOrAbsent(RecordReader* reader,
                                                       const std::vector<Address>& addresses);

}  // namespace worldkeep
