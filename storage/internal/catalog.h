// The worlds and groups, and the deleted worlds of which something is left. Threads may share one
// that does not change.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "worldkeep/chunks/internal/record_store.h"
#include "worldkeep/storage/internal/envelope.h"
#include "worldkeep/storage/internal/keys.h"

namespace worldkeep {

// A world's own objects as they were at a revision.
struct Layer {
  OwnerId owner{};
  uint64_t revision = 0;
};

// A world or a group.
struct Owner {
  OwnerId id{};
  bool is_group = false;
  WorldInfo info{};  // of a group, only the name
  // Where a fork finds what it has not written: in its parent, then in that one's parent.
  std::vector<Layer> bases{};
  LeaseId lease{};  // with which a temporary world ends

  // These six are revisions.
  uint64_t created = 0;
  // Since this the name has meant this world. No object reports an earlier revision, so that one
  // read from another world of the name is never taken for current.
  uint64_t since = 0;
  uint64_t written = 0;  // of this entry
  uint64_t deleted = 0;  // 0 while it is there
  uint64_t floor = 0;    // its history before this is forgotten
  uint64_t floor_swept = 0;
  // Of a deleted world: the next key to enter in the ledger, or none once all are.
  std::optional<std::string> to_sweep{};
  bool forgotten = false;  // only in the past: it was there, and cannot be read

  // The one that has what was written at that revision.
  OwnerId WriterOf(uint64_t revision) const;

  Mutation Encode() const;
  static absl::StatusOr<Owner> Decode(OwnerId id, const Envelope& envelope);
};

class Catalog {
 public:
  using ById = std::map<OwnerId, std::shared_ptr<const Owner>>;
  using ByName = std::map<std::pair<bool, std::string>, const Owner*>;

  static absl::StatusOr<Catalog> Load(const Snapshot& snapshot);

  void Put(Owner owner);
  void Erase(OwnerId id);

  // Null if there is none. Only the second finds a deleted world.
  const Owner* Find(bool in_world, const std::string& name) const;
  const Owner* Find(OwnerId id) const;
  const ById& all() const { return by_id_; }
  // By whether each is a group, and by name.
  const ByName& live() const { return by_name_; }

  // A fork that reads this world at a revision from `from` up to, and without, `until`.
  std::optional<OwnerId> ForkReading(OwnerId world, uint64_t from, uint64_t until) const;

 private:
  ById by_id_;
  ByName by_name_;
  std::set<std::tuple<OwnerId, uint64_t, OwnerId>> bases_;  // a layer, and the fork that has it
};

}  // namespace worldkeep
