// Where the servers of a world post what they have not saved yet, and hear of what has been left
// for them. It is kept in memory alone, so that mobs at a border add nothing to history. Threads
// may share it.
#pragma once

#include <map>
#include <set>

#include "storage/leases/leases.h"
#include "util/mutex.h"

namespace worldkeep {

class Board {
 public:
  explicit Board(Leases& leases) : leases_(leases) {}

  absl::StatusOr<ShareUpdate> Share(ShareRequest request);
  // Takes writes that have been applied, and passes on those that are deliveries or letters.
  void Announce(const std::vector<Write>& writes);
  // Forgets the leases that have ended, with their posts.
  void DropEnded();

 private:
  using Poster = std::pair<LeaseId, uint64_t>;  // with the post's key

  struct Topic {
    struct Entry {
      uint64_t stamp;
      std::string payload;
    };

    uint64_t stamp = 0;  // of its last change
    std::map<Poster, Entry> posts;
  };

  struct Member {
    uint64_t version = 0;  // of its last answer; 0 once it has missed something
    size_t bytes = 0;      // of its posts
    size_t watch_bytes = 0;
    ClientId client;
    std::map<LeaseId, std::vector<Address>> watch;  // by who had each then
    std::map<Address, uint64_t> sent;               // the stamp of each topic that it has
    std::set<ColumnPos> delivered;
    std::map<std::string, bool> letters;
  };

  struct World {
    std::map<LeaseId, Member> members;
    std::map<Address, Topic> topics;
  };

  // Returns whether there was room.
  bool Put(World& world, const Address& address, Post post, Usage others)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Of all members but this one.
  Usage UsageBeside(const ClientId& client, const Member* member) const
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Withdraw(World& world, LeaseId lease) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Watch(World& world, LeaseId lease, std::vector<Address> watch, ShareUpdate& update)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  static void Collect(const World& world, LeaseId lease, Member& member, ShareUpdate& update);

  Leases& leases_;
  Mutex mutex_;  // is taken before that of the leases
  std::map<std::string, World> worlds_ ABSL_GUARDED_BY(mutex_);
  uint64_t stamp_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace worldkeep
