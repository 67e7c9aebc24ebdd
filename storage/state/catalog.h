// The worlds and groups, and the deleted worlds of which something is left. Threads may share one
// that does not change. A copy takes constant time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "records/record_store.h"
#include "storage/format/envelope.h"
#include "storage/format/keys.h"
#include "storage/state/shared_map.h"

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
  // Of a deleted world: the next key to enter in the retention index, or none once all are.
  std::optional<std::string> to_sweep{};
  absl::Status unreadable{};  // only in the past: it was there, and this is why it cannot be read

  // These two are of a group. The revision from which the index has its players' names, if it does.
  uint64_t names_since = 0;
  bool occupied = false;  // nothing has been removed since it was seen to have something

  // The one that has what was written at that revision.
  OwnerId WriterOf(uint64_t revision) const;

  Mutation Encode() const;
  static absl::StatusOr<Owner> Decode(OwnerId id, const Envelope& envelope);
};

class Catalog {
 public:
  using ById = SharedMap<OwnerId, std::shared_ptr<const Owner>>;
  using ByName = SharedMap<std::pair<bool, std::string>, const Owner*>;

  // The few owners that some recurring work is about, so that it need not look at all.
  enum class Kind : uint8_t {
    kTemporary,     // and not deleted
    kUnswept,       // deleted, and not yet all in the retention index
    kForgetting,    // the history below its floor is still to be swept
    kFloored,       // it has forgotten some history
    kPerhapsEmpty,  // a group that is not known to be occupied
    kWithoutNames,  // a group whose players are not in the index of names
  };

  static absl::StatusOr<Catalog> Load(const EngineSnapshot& snapshot);

  void Put(Owner owner);
  void Erase(OwnerId id);

  // Null if there is none. Only the second finds a deleted one.
  const Owner* Find(bool in_world, const std::string& name) const;
  const Owner* Find(OwnerId id) const;
  const ById& all() const { return by_id_; }
  // By whether each is a group, and by name.
  const ByName& live() const { return by_name_; }
  size_t groups() const { return groups_; }
  size_t worlds() const { return by_name_.size() - groups_; }

  // By id.
  std::vector<const Owner*> Of(Kind kind, size_t limit = SIZE_MAX) const;
  // The deleted ones that history no longer has, if it starts at that revision.
  std::vector<const Owner*> DeletedBefore(uint64_t start) const;
  // Those that have the name, or have had it at a revision that may still be read.
  std::vector<const Owner*> EverNamed(bool in_world, const std::string& name) const;

  // A fork that reads this world at a revision from `from` up to, and without, `until`.
  std::optional<OwnerId> ForkReading(OwnerId world, uint64_t from, uint64_t until) const;
  // All of those, and their own forks.
  std::vector<OwnerId> ForksReading(OwnerId world, uint64_t from, uint64_t until) const;

 private:
  void Index(const Owner& owner, bool add);
  void AddName(const Owner& owner);

  ById by_id_;
  ByName by_name_;
  size_t groups_ = 0;
  SharedMap<std::tuple<OwnerId, uint64_t, OwnerId>> bases_;  // a layer, and the fork that has it
  SharedMap<std::pair<Kind, OwnerId>> kinds_;
  SharedMap<std::pair<uint64_t, OwnerId>> deleted_;  // by the start of history that ends each
  SharedMap<std::pair<std::string, OwnerId>> ever_named_;
  SharedMap<std::pair<OwnerId, std::string>> names_of_;
};

}  // namespace worldkeep
