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
#include <vector>

#include "worldkeep/chunks/lease.h"
#include "worldkeep/chunks/subscription.h"
#include "worldkeep/chunks/upgrade.h"

namespace worldkeep {

struct Resource {
  Content content;
  Revision revision;
};

struct ListQuery {
  ObjectKind kind = ObjectKind::kColumn;
  std::string owner;           // the world or the group
  std::optional<Area> area{};  // only for columns
  std::string page{};          // empty, or the `next_page` of the last answer
  Revision as_of{};
};

struct AddressPage {
  std::vector<Address> addresses;
  // Key ranges in which objects may be missing from the listing, because of damage.
  std::vector<std::string> gaps;
  // Empty on the last page. A page can be short or empty without being the last.
  std::string next_page;
};

class WorldStorage {
 public:
  // Called for each column in turn, on a thread of the storage. The load waits while it runs.
  using ColumnSink = std::function<void(ColumnPos, absl::StatusOr<Holder<ChunkStore>>)>;

  // Cancels the loads and finishes the commits.
  ~WorldStorage();

  // The revision that `when` stands for: a revision's number, a snapshot's name, a time, or an age
  // such as "2h". Each read with it as `as_of` gives what was there then, or fails with
  // OUT_OF_RANGE once history no longer has it.
  Future<Revision> Resolve(std::string when, std::string world = {});

  Future<Holder<ChunkStore>> LoadColumn(std::string world, ColumnPos position, Revision as_of = {});
  Future<Holder<EntityStore>> LoadPlayer(Uuid uuid, std::string group = kDefaultGroup,
                                         Revision as_of = {});
  Future<Resource> LoadResource(Address address, Revision as_of = {});

  // These two read all their columns at one revision, and return it once the sink has had the last.
  // An area is at most 129 columns a side, and comes nearest to its centre first.
  Future<Revision> LoadArea(std::string world, Area area, ColumnSink sink, Revision as_of = {});
  Future<Revision> LoadColumns(const std::string& world, const std::vector<ColumnPos>& positions,
                               ColumnSink sink, Revision as_of = {});

  Future<AddressPage> List(ListQuery query);

  // Applies all of the changes or none, after every earlier commit of this storage. On success
  // they are durable. ABORTED means that an object is claimed, or changed after the revision read.
  // A copy of changes that were applied is not applied again, and gets the same answer.
  Future<Revision> Commit(Changes changes);

  // Completes after every earlier commit, with the first failure among those since the last flush.
  Future<Done> Flush();

  // For claims. Others wait at most `time` for those of a game server that has died.
  std::unique_ptr<Lease> OpenLease(std::chrono::milliseconds time = std::chrono::seconds(10));

  // Live copies of the columns in some views, and of which cells tick. Neither needs a claim.
  std::unique_ptr<ViewSubscription> WatchViews(std::string world, ViewSink sink);
  std::unique_ptr<TickingSubscription> WatchTicking(TickingQuery query, TickingSink sink);

  Future<std::vector<std::string>> ListWorlds();
  // The sections that a world can hold: 0 to 9 if it came from a Hytale save, and otherwise any.
  Future<Heights> HeightsOf(std::string world);
  // These run in order with commits. Deleting a world deletes its columns and resources.
  Future<Done> CreateWorld(std::string name);
  Future<Done> DeleteWorld(std::string name);
  // A copy that is made in constant time and space. With a lifetime it is temporary: it ends by
  // itself, keeps no history, and needs only the write role to make and delete.
  Future<Done> ForkWorld(std::string from, std::string name, std::chrono::seconds lifetime = {});

  // Brings all that is stored to this schema's versions, as loading and saving it would. It needs
  // the admin role. After a kill, calling it again goes on where it stopped.
  Future<UpgradeReport> Upgrade(UpgradeOptions options = {});

  const Schema& schema() const;

 private:
  friend class World;
  friend std::unique_ptr<WorldStorage> NewWorldStorage(std::shared_ptr<RecordStore>, const Schema&,
                                                       std::string);
  class Impl;

  explicit WorldStorage(std::unique_ptr<Impl> impl);
  const std::shared_ptr<RecordStore>& records() const;
  const std::string& author() const;

  std::unique_ptr<Impl> impl_;
};

}  // namespace worldkeep
