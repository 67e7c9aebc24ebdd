// Where a game loads and saves. storage/open.h makes one over a data directory, and
// client/connect.h one over a running service; they behave alike.
//
// Threads may share it, and no call blocks. A load sees every commit whose future is complete.
//
// A load has three answers beside success, and only the first means that terrain may be generated:
//   NOT_FOUND   the object is absent
//   DATA_LOSS   it is there, and damaged
//   any other   it is not known; docs/api.md says which codes to retry
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "worldkeep/chunks/address.h"
#include "worldkeep/chunks/future.h"
#include "worldkeep/chunks/schema.h"

namespace worldkeep {

class RecordStore;

// The revision at which a loaded column or player last changed. Zero for a new one.
template <class Store>
Revision RevisionOf(const Holder<Store>& holder) {
  const auto* revision = holder.template Get<Revision>();
  return revision == nullptr ? Revision() : *revision;
}

struct Resource {
  Content content;
  Revision revision;
};

// The right to change a column or a player. It is given up when its last copy ends, once the
// commits that were made before then are through.
class Claim {
 public:
  Claim() = default;
  explicit Claim(std::shared_ptr<void> hold) : hold_(std::move(hold)) {}

 private:
  std::shared_ptr<void> hold_;
};

template <class Store>
struct Claimed {
  Claim claim;
  std::optional<Holder<Store>> holder;  // none if the object is absent
};

// Writes that are committed together. Each names the revision that it `read`: that of the load, or
// of the caller's own last commit of the object, or zero if the object was absent.
class Changes {
 public:
  Changes& PutColumn(std::string world, ColumnPos position, Holder<ChunkStore> column,
                     Revision read);
  Changes& PutPlayer(Uuid uuid, Holder<EntityStore> player, Revision read,
                     std::string group = kDefaultGroup);
  Changes& PutResource(Address address, Content content, Revision read);
  Changes& Delete(Address address, Revision read);

 private:
  friend class WorldStorage;

  struct Change {
    Address address;
    Revision read;
    std::variant<std::monostate, Holder<ChunkStore>, Holder<EntityStore>, Content> value;
  };

  Changes& Add(Change change);

  std::vector<Change> changes_;
  Uuid request_id_;  // of exactly these changes
};

struct ListQuery {
  ObjectKind kind = ObjectKind::kColumn;
  std::string owner;           // the world or the group
  std::optional<Area> area{};  // only for columns
  std::string page{};          // empty, or the `next_page` of the last answer
};

struct AddressPage {
  std::vector<Address> addresses;
  // Stretches in which objects may be missing from the listing, because of damage.
  std::vector<std::string> gaps;
  // Empty on the last page. A page can be short or empty without being the last.
  std::string next_page;
};

class WorldStorage {
 public:
  // Called for each column in turn, on a thread of the storage. The load waits while it runs.
  using ColumnSink = std::function<void(ColumnPos, absl::StatusOr<Holder<ChunkStore>>)>;

  // `author` names the caller in the journal.
  WorldStorage(std::shared_ptr<RecordStore> records, const Schema& schema, std::string author);
  // Cancels the loads and finishes the commits.
  ~WorldStorage();

  Future<Holder<ChunkStore>> LoadColumn(std::string world, ColumnPos position);
  Future<Holder<EntityStore>> LoadPlayer(Uuid uuid, std::string group = kDefaultGroup);
  Future<Resource> LoadResource(Address address);

  // These two wait until no one else who uses this storage has claimed the object, and then load
  // it. Cancel the future to stop waiting.
  Future<Claimed<ChunkStore>> ClaimColumn(std::string world, ColumnPos position);
  Future<Claimed<EntityStore>> ClaimPlayer(Uuid uuid, std::string group = kDefaultGroup);

  // These two read all their columns at one revision, and return it once the sink has had the last.
  // An area is at most 129 columns a side, and comes nearest to its centre first.
  Future<Revision> LoadArea(std::string world, Area area, ColumnSink sink);
  Future<Revision> LoadColumns(const std::string& world, const std::vector<ColumnPos>& positions,
                               ColumnSink sink);

  Future<AddressPage> List(ListQuery query);

  // Applies all of the changes or none, after every earlier commit of this storage. On success
  // they are durable. ABORTED means that an object changed after the revision that was read. A
  // copy of changes that were applied is not applied again, and gets the same answer.
  Future<Revision> Commit(Changes changes);

  // Completes after every earlier commit, with the first failure among those since the last flush.
  Future<Done> Flush();

  Future<std::vector<std::string>> ListWorlds();
  // These two run in order with commits. Deleting a world deletes its columns and resources.
  Future<Done> CreateWorld(std::string name);
  Future<Done> DeleteWorld(std::string name);

  const Schema& schema() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace worldkeep
