// Goes through the objects of a scope, in one state of the universe or in two at once.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "records/scope.h"

namespace worldkeep {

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
