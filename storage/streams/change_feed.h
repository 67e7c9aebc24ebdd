// The current state of a universe, and which columns have changed for each stream. A reader that
// is behind costs a bounded set of positions, never a queue. Threads may share it.
#pragma once

#include <functional>
#include <list>
#include <set>

#include "storage/state/universe_state.h"
#include "util/mutex.h"

namespace worldkeep {

class ChangeFeed {
 public:
  using Interest = std::function<bool(ColumnPos)>;

  struct Update {
    SharedState state;
    std::set<ColumnPos> changed{};  // up to that state, since the last update
    bool overflowed = false;        // too many to list
  };

  class Reader {
   public:
    // `wake` says that there may be an update. It runs on any thread, and must not block.
    Reader(ChangeFeed& feed, std::function<void()> wake);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader();

    // Comes first, and returns the state in which it found the world. With `as_of`, every state
    // is of that revision and nothing ever changes.
    absl::StatusOr<SharedState> Open(const std::string& world, Revision as_of);
    // `interest` runs on any thread.
    void Follow(Interest interest);
    // Fails once the world is gone.
    absl::StatusOr<Update> Take();

    OwnerId world() const { return world_; }

   private:
    friend class ChangeFeed;

    ChangeFeed& feed_;
    std::function<void()> wake_;
    std::list<Reader*>::iterator place_;
    std::string name_;
    Revision as_of_;
    OwnerId world_{};  // only the reader writes it, and with the feed's readers_mutex_
    Interest interest_ ABSL_GUARDED_BY(feed_.readers_mutex_);
    Update update_ ABSL_GUARDED_BY(feed_.readers_mutex_);
    uint64_t taken_ ABSL_GUARDED_BY(feed_.readers_mutex_) = 0;  // a revision
  };

  SharedState state() const;
  void Publish(SharedState state, const std::vector<ChangedColumn>& changed);
  // Wakes the readers that nothing has concerned, so that they too see the revision rise.
  void NotifyProgress();
  size_t readers() const;

 private:
  mutable Mutex readers_mutex_;  // is taken first
  std::list<Reader*> readers_ ABSL_GUARDED_BY(readers_mutex_);
  mutable Mutex state_mutex_;
  SharedState state_ ABSL_GUARDED_BY(state_mutex_);
};

}  // namespace worldkeep
